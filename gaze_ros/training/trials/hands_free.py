"""How often each hands-free confirmation fires when nobody means it, and when somebody does."""

import math
from dataclasses import replace

import numpy as np
from tqdm import trange

from gaze_ros.core.arrays import Array
from gaze_ros.core.samples import SceneObject
from gaze_ros.intent.selection import HANDS_FREE, Selector
from gaze_ros.sim.cell import layout
from gaze_ros.training.trials.sitting import Sitting
from gaze_ros.training.trials.table import Experiment, row_of_objects, sit_down

_PEOPLE, _DISTANCE, _GAP = 20, 1.0, 0.1
_CUBE = replace(layout.standing("cube", -0.15, -0.3, (0.06,) * 3), role="cube")
# An idle operator: where their looks go, how long these last, and how often they happen to nod.
_AT_OBJECTS, _AT_CUBE = 0.4, 0.03
_MEDIAN_LOOK_S, _LOOK_SPREAD = 0.6, 0.8
_NOD_EVERY_S = 60.0
_TRIES_EACH, _TRYING_S = 5, 4.0


def hands_free_rates(experiment: Experiment, hours: float) -> list[dict[str, object]]:
    """A row a method, for calibrated people with real errors who have control all the time."""
    false, meant = dict.fromkeys(HANDS_FREE, 0), dict.fromkeys(HANDS_FREE, 0)
    configs = {name: replace(experiment.selection, hands_free=name) for name in HANDS_FREE}
    for person in trange(_PEOPLE, unit="person", disable=None):
        sitting = sit_down(experiment, "real-errors", _DISTANCE, person)
        sitting.calibrate("")
        things = [*row_of_objects(experiment.seed, person, _GAP)[0], _CUBE]
        selectors = {name: Selector(config) for name, config in configs.items()}
        for selector in selectors.values():
            sitting.claim(selector, things)
        end = sitting.stamp + hours * 3600 / _PEOPLE
        while sitting.stamp < end:
            seconds = sitting.rng.lognormal(math.log(_MEDIAN_LOOK_S), _LOOK_SPREAD)
            if sitting.rng.random() < seconds / _NOD_EVERY_S:
                sitting.actor.nod(math.radians(sitting.rng.uniform(3, 12)))
            for rays in sitting.look(_idle_target(sitting, things), seconds):
                for name, selector in selectors.items():
                    selector.control.give("plain")
                    false[name] += sitting.select(selector, rays, things) is not None
        for name, config in configs.items():
            meant[name] += sum(
                _confirms(sitting, Selector(config), things) for _ in range(_TRIES_EACH)
            )
    return [
        {
            "method": name,
            "hours": hours,
            "false_per_hour": round(false[name] / hours, 1),
            "confirms_when_meant": meant[name] / _PEOPLE / _TRIES_EACH,
        }
        for name in HANDS_FREE
    ]


def _idle_target(sitting: Sitting, things: list[SceneObject]) -> Array:
    rng, choice = sitting.rng, sitting.rng.random()
    if choice < _AT_CUBE:
        return sitting.somewhere_on(_CUBE)
    if choice < _AT_CUBE + _AT_OBJECTS:
        return sitting.somewhere_on(things[rng.integers(3)])
    return np.array(layout.EYES + rng.uniform((-1, 1, -0.7), (1, 1, 0.4)))


def _confirms(sitting: Sitting, selector: Selector, things: list[SceneObject]) -> bool:
    wanted, method = things[sitting.rng.integers(3)], selector.config.hands_free
    if sitting.first_proposal(selector, things, wanted)[0] is None:
        return False
    target = sitting.somewhere_on(_CUBE if method == "cube" else wanted)
    for frame, rays in enumerate(sitting.look(target, _TRYING_S)):
        if method == "nod" and frame == 8:
            sitting.actor.nod(math.radians(sitting.rng.uniform(10, 18)))
        if order := sitting.select(selector, rays, things):
            return order.item is wanted
    return False
