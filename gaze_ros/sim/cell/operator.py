"""The demo's person. Like a real one, they act on what the system shows them."""

import math
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.samples import Proposal, SceneObject
from gaze_ros.sim.actor import Actor, Posture
from gaze_ros.sim.cell.layout import AHEAD, EYES

_REACTION_S = 0.7
_SAME_OBJECT = 0.05


@dataclass
class Shown:
    """What an operator can see on the screen and on the table."""

    has_control: bool = False
    proposal: Proposal | None = None
    arm_busy: bool = False


class Operator:
    """Claims control by eye contact, chooses an object and a spot, and confirms at the cube."""

    def __init__(
        self, lens: Array, wanted: SceneObject, spot: SceneObject, cube: SceneObject
    ) -> None:
        self._lens, self._wanted, self._spot, self._cube = lens, wanted, spot, cube
        self._actor = Actor(EYES, AHEAD, np.random.default_rng(0))
        self._goal, self._waited = "", math.inf

    def step(self, seconds: float, shown: Shown, wanted_at: Array) -> Posture:
        """Let time pass. `wanted_at` is where their object is now."""
        proposal = shown.proposal
        if shown.arm_busy or math.dist(wanted_at, self._wanted.centre) > _SAME_OBJECT:
            goal = "watch"
        elif not shown.has_control:
            goal = "lens"
        elif proposal is None or math.dist(proposal.item.centre, wanted_at) > _SAME_OBJECT:
            goal = "object"
        else:
            goal = "cube" if proposal.spot and proposal.spot.name == self._spot.name else "spot"
        self._waited = 0.0 if goal == self._goal else self._waited + seconds
        if self._waited > _REACTION_S or self._goal == goal == "watch":
            self._goal = goal
            fixed = {"lens": self._lens, "spot": self._spot.centre, "cube": self._cube.centre}
            self._actor.look_at(fixed.get(goal, wanted_at), head_share=0.6)
        return self._actor.step(seconds)
