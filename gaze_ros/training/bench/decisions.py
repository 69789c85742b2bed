"""Timing selection and planning."""

from contextlib import suppress

import numpy as np

from gaze_ros.core.geometry import unit
from gaze_ros.core.samples import GazeRay
from gaze_ros.intent.selection import Selector
from gaze_ros.sim.cell import layout
from gaze_ros.training.bench.figures import Figures, Stopwatch

OBJECT_COUNTS = (3, 30, 300)
_FRAMES, _PLANS, _FRAMES_A_SCENE = 600, 40, 10


def time_decisions() -> Figures:
    """The scene is sent afresh three times a second, as scene_node sends it."""
    from gaze_ros.robots.franka.planner import Planner, PlanningError

    rng, frames, plans, planner = np.random.default_rng(0), Stopwatch(), Stopwatch(), Planner()
    for count in OBJECT_COUNTS:
        places = rng.uniform((0.25, -0.45), (0.62, 0.45), (count, 2))
        # Low clutter, so that a table of 300 still has a way in.
        things = [layout.standing(f"{x}", x, y, (0.02, 0.02, 0.03)) for x, y in places]
        selector = Selector()
        for frame in range(_FRAMES):
            things = things if frame % _FRAMES_A_SCENE else list(things)
            aim = unit(things[frame // 60 % count].centre - layout.EYES)
            ray = GazeRay(
                id="a",
                stamp=0,
                origin=layout.EYES,
                direction=aim,
                raw_direction=aim,
                sigma=0.07,
                valid=True,
            )
            selector.control.give("a")
            with frames.timing(f"selection, objects: {count}"):
                selector.update(frame / 30, [ray], things)
        for x, y in rng.uniform((0.3, -0.4), (0.6, 0.1), (_PLANS, 2)):
            item = layout.standing("item", x, y, (0.05, 0.06, 0.1), turn=rng.uniform(0, 3))
            others = [thing for thing in things if not item.holds(thing.centre, 0.02)]
            with plans.timing(f"refused plan, objects: {count}"), suppress(PlanningError):
                planner.plan(
                    planner.arm.home, item, np.array([0.1, 0.5, 0]), others, layout.EYES[None]
                )
                plans.name = f"plan, objects: {count}"
    return frames.figures() | plans.figures(rate_hz=0.1)
