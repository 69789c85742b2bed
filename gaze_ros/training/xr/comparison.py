"""The paper's Tables 1 to 3 and Figure 3, for any recordings."""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import require
from gaze_ros.core.files import replacing
from gaze_ros.core.tables import as_text
from gaze_ros.training.xr.activity import FRAMES, ActivityRecogniser
from gaze_ros.training.xr.examples import REST_PITCH
from gaze_ros.training.xr.folds import Fold
from gaze_ros.training.xr.methods import METHODS
from gaze_ros.training.xr.runs import Trainer
from gaze_ros.training.xr.scores import Scores, score, score_head, whole_windows
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.motion import Motion, Recording, joined, pitched_down
from gaze_ros.xr.rest_pitch import pitches_below

_REFERENCE, _TRUTH = "paper", "true-gaze"
_PLOTTED = ("head", "pitched-head", "dgaze", "fixationnet", "pose2gaze", "paper", "compact")


@dataclass
class _Results:
    by_group: dict[str, list[Scores]] = field(default_factory=lambda: defaultdict(list))
    hits: list[bool] = field(default_factory=list)

    def errors(self, kind: str, group: str | None = None) -> Array:
        chosen = (s for g, all_ in self.by_group.items() if group in (g, None) for s in all_)
        return np.degrees(np.concatenate([getattr(scores, kind) for scores in chosen]))


def compare(
    folds: Mapping[str, Fold], methods: Sequence[str], trainer: Trainer
) -> list[dict[str, object]]:
    """Train and test each method on each fold. A table and a plot go into the trainer's folder."""
    results: dict[str, _Results] = defaultdict(_Results)
    for fold, (training, tests) in folds.items():
        folder = trainer.folder / re.sub(r"\W", "_", fold)
        folder.mkdir(parents=True, exist_ok=True)
        _run_fold(
            fold, tests, methods, replace(trainer, recordings=training, folder=folder), results
        )
    rows = [_row(name, own, results.get(_REFERENCE)) for name, own in results.items()]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with (
        replacing(trainer.folder / "table.csv") as scratch,
        scratch.open("w", encoding="utf-8") as file,
    ):
        csv.writer(file, lineterminator="\n").writerows(
            [map(as_text, columns), *(map(row.get, columns) for row in rows)]
        )
    _plot(results, trainer.folder / "errors.png")
    return rows


def _run_fold(
    fold: str,
    tests: Sequence[Recording],
    methods: Sequence[str],
    trainer: Trainer,
    results: dict[str, _Results],
) -> None:
    activities = {r.activity for r in trainer.recordings if len(r.motion.stamps) >= FRAMES}
    recogniser = None
    if len(activities) > 1:
        recogniser = ActivityRecogniser(trainer.recordings, trainer.folder, trainer.seed, None)
    groups = {
        g: joined([r.motion for r in tests if (r.activity or fold) == g])
        for g in sorted({r.activity or fold for r in tests})
    }
    for name in methods:
        method = _prepared(name, trainer)
        for group, motion in groups.items():
            results[name].by_group[group].append(
                _scores(method, motion, whole_windows(motion, trainer.step))
            )
        for recording in tests if recogniser else ():
            assert recogniser
            every_frame = np.arange(len(recording.motion.stamps))
            gaze = _scores(method, recording.motion, every_frame).directions
            results[name].hits += recogniser.hits(recording, gaze)
    if recogniser:
        results[_TRUTH].hits += [hit for r in tests for hit in recogniser.hits(r, r.motion.gaze)]


def _prepared(name: str, trainer: Trainer) -> XRModel | Array:
    """A trained model, or a direction along the head's axes."""
    if name in METHODS:
        trainer.train(name, METHODS[name]).save(path := trainer.folder / f"{name}.safetensors")
        return XRModel.load(path)
    motion = trainer.sets[0]
    pitch = 0 if name == "head" else np.nanmedian(pitches_below(motion.head_rotation, motion.gaze))
    return pitched_down(float(pitch))[:, 0]


def _scores(method: XRModel | Array, motion: Motion, frames: Array) -> Scores:
    if isinstance(method, XRModel):
        return score(method, motion, REST_PITCH, frames)
    return score_head(motion, method, frames)


def _row(name: str, own: _Results, reference: _Results | None) -> dict[str, object]:
    def mean(errors: Array) -> float | None:
        return None if np.isnan(errors).all() else round(float(errors.mean()), 2)

    row: dict[str, object] = {"method": name}
    if own.by_group:
        row |= {group: mean(own.errors("all_frames", group)) for group in own.by_group}
        row |= {f"{kind}_deg": mean(own.errors(kind)) for kind in ("all_frames", "newest")}
    if own.by_group and reference and own is not reference:
        gaps = own.errors("newest") - reference.errors("newest")
        wilcoxon = require("scipy.stats", "datasets").wilcoxon
        row["p_against_paper"] = float(f"{wilcoxon(gaps).pvalue:.2g}") if gaps.any() else 1.0
    return row | ({"activity": round(float(np.mean(own.hits)), 3)} if own.hits else {})


def _plot(results: Mapping[str, _Results], path: Path) -> None:
    figure = require("matplotlib.figure", "datasets").Figure((7, 4.5), layout="constrained")
    axes = figure.subplots()
    for name in [name for name in results if name in _PLOTTED] or results.keys() - {_TRUTH}:
        errors = np.sort(results[name].errors("newest"))
        axes.plot(errors, np.linspace(0, 100, len(errors)), label=name)
    axes.set(xlim=(0, 40), ylim=(0, 100), xlabel="error of the newest frame (°)")
    axes.set(ylabel="windows with less error (%)")
    axes.legend(loc="lower right")
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)
