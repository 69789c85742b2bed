"""Running every cell of the table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import median

import numpy as np

from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import SceneObject
from gaze_ros.intent.selection import SelectionConfig, Selector
from gaze_ros.networks.weights import Weights
from gaze_ros.sim.cell import layout
from gaze_ros.sim.cell.rehearsal import is_placed
from gaze_ros.training.real_errors import DISTANCES
from gaze_ros.training.trials import workshop
from gaze_ros.training.trials.sights import RealErrorSight, RenderedSight, Sight
from gaze_ros.training.trials.sitting import Sitting

SOURCES = ("rendered", "real-errors")
GAPS = (0.3, 0.1, 0.01)
_RUNS_A_PERSON = 3
_OBJECTS = 3
_PEOPLE_STREAM, _TABLE_STREAM, _LOOK_STREAM = 7001, 7002, 7003  # No training set has these seeds.
_SPOT = replace(layout.standing("spot", 0.55, -0.08, (0.1, 0.1, 0.002)), role="spot")


@dataclass(frozen=True)
class Experiment:
    """What to run."""

    seed: int = 0
    runs: int = 60
    model: str = "compact"
    sources: Sequence[str] = SOURCES
    portraits: Path | None = None
    selection: SelectionConfig = SelectionConfig()  # noqa: RUF009


@dataclass(frozen=True)
class _Run:
    cell: tuple[str, bool, float, float]
    outcome: str
    seconds: float


def run_trials(experiment: Experiment) -> list[dict[str, object]]:
    """A row for each source, calibration, camera distance and gap."""
    if "real-errors" in experiment.sources and not Weights.load(experiment.model).errors:
        raise InputError(
            f"{experiment.model} holds no real errors: run `gaze-ros calibrate errors`"
        )
    people = range(-(-experiment.runs // _RUNS_A_PERSON))
    cells = defaultdict(list)
    for runs in workshop.on_every_core(partial(_runs_of_person, experiment), people):
        for run in runs:
            cells[run.cell].append(run)
    return [_row(runs) for runs in cells.values()]


def row_of_objects(seed: int, run: int, gap: float) -> tuple[list[SceneObject], SceneObject]:
    """Boxes and cans 5 to 7 cm wide, `gap` apart across the person's view; and the wanted one."""
    rng = np.random.default_rng([_TABLE_STREAM, seed, run])
    widths = rng.uniform(0.05, 0.07, _OBJECTS)
    lefts = np.cumsum(widths + gap) - widths - gap
    centres = lefts + widths / 2 - (lefts[-1] + widths[-1]) / 2 + layout.EYES[0]
    shift, objects = rng.uniform(-0.02, 0.02), []
    for number, (x, width) in enumerate(zip(centres + shift, widths, strict=True)):
        shape = "cylinder" if rng.random() < 0.5 else "box"
        size = (
            width,
            width if shape == "cylinder" else rng.uniform(0.03, 0.065),
            rng.uniform(0.08, 0.11),
        )
        objects.append(layout.standing(f"object {number}", x, layout.ROW_Y, size, shape))
    return [*objects, _SPOT], objects[run % _OBJECTS]


def sit_down(experiment: Experiment, source: str, distance: float, person: int) -> Sitting:
    """One person, not yet calibrated."""
    rng = np.random.default_rng([_PEOPLE_STREAM, experiment.seed, person])
    camera, tracker = layout.face_camera(distance), workshop.tracker(experiment.model)
    sight: Sight
    if source == "rendered":
        who = workshop.person(rng, experiment.portraits)
        sight = RenderedSight(who, layout.EYES, camera, workshop.renderer(), tracker, rng)
    else:
        people = tracker.estimator.weights.errors[distance]
        sight = RealErrorSight(people[(experiment.seed + person) % len(people)], camera, rng)
    return Sitting(sight, np.random.default_rng([_LOOK_STREAM, experiment.seed, person]))


def _runs_of_person(experiment: Experiment, person: int) -> list[_Run]:
    runs: list[_Run] = []
    for source in experiment.sources:
        for distance in DISTANCES:
            sitting = sit_down(experiment, source, distance, person)
            runs += _runs_at_table(experiment, sitting, person, (source, False, distance))
            sitting.calibrate(workshop.tracker(experiment.model).estimator.weights.fingerprint)
            runs += _runs_at_table(experiment, sitting, person, (source, True, distance))
    return runs


def _runs_at_table(
    experiment: Experiment, sitting: Sitting, person: int, cell: tuple[str, bool, float]
) -> Iterator[_Run]:
    first = person * _RUNS_A_PERSON
    for gap in GAPS:
        for run in range(first, min(first + _RUNS_A_PERSON, experiment.runs)):
            things, wanted = row_of_objects(experiment.seed, run, gap)
            proposal, seconds = sitting.first_proposal(
                Selector(experiment.selection), things, wanted
            )
            if proposal is None or proposal.item is not wanted:
                outcome = "wrong" if proposal else "declined"
            else:
                outcome = "success" if _arm_places(experiment.seed, run, gap) else "not_placed"
            yield _Run((*cell, gap), outcome, seconds)


@cache
def _arm_places(seed: int, run: int, gap: float) -> bool:
    """The physics of one table is the same whichever camera or source chose the object."""
    things, wanted = row_of_objects(seed, run, gap)
    return is_placed(things, wanted, _SPOT)


def _row(runs: Sequence[_Run]) -> dict[str, object]:
    row: dict[str, object] = dict(
        zip(("source", "calibrated", "camera_m", "gap_m"), runs[0].cell, strict=True)
    )
    row["runs"] = len(runs)
    for outcome in ("success", "wrong", "declined", "not_placed"):
        row[outcome] = sum(run.outcome == outcome for run in runs) / len(runs)
    times = [run.seconds for run in runs if run.outcome != "declined"]
    return row | {"median_s": round(median(times), 2) if times else None}
