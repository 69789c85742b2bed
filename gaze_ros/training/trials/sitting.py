"""One simulated person at the table: their calibration, and their looks."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import GazeRay, Proposal, SceneObject
from gaze_ros.core.transforms import inverse, moved
from gaze_ros.intent.personal_calibration import calibrate
from gaze_ros.intent.selection import Selector
from gaze_ros.intent.spots import LookGatherer, Spot
from gaze_ros.sim.actor import Actor
from gaze_ros.sim.cell.layout import AHEAD, EYES, ROW_Y
from gaze_ros.training.trials.sights import Sight

RATE_HZ = 15
PATIENCE_S = 5.0
_SECONDS_EACH_SPOT = 2.2
_AT_THE_LENS_S = 0.6
# Three rows of three marks on the table, around the objects' row.
_MARKS = [(EYES[0] + x, ROW_Y + y, 0.0) for y in (0.25, 0.08, -0.05) for x in (-0.3, 0, 0.3)]


class Sitting:
    """Time runs on from look to look, so the tracker sees one unbroken stream."""

    def __init__(self, sight: Sight, rng: np.random.Generator) -> None:
        self.sight, self.rng, self.stamp = sight, rng, 0.0
        self.actor = Actor(EYES, AHEAD, rng)

    def look(self, target: Array, seconds: float) -> Iterator[list[GazeRay]]:
        """Each frame's rays, in the camera's frame."""
        self.actor.look_at(target)
        for _ in range(round(seconds * RATE_HZ)):
            self.stamp += 1 / RATE_HZ
            yield self.sight.see(self.actor.step(1 / RATE_HZ), self.stamp)

    def face_the_camera(self) -> list[GazeRay]:
        """As before each task. Returns the last frame's rays."""
        return list(self.look(self.sight.base_from_camera[:3, 3], _AT_THE_LENS_S))[-1]

    def calibrate(self, weights: str) -> None:
        """Nine looks, as `gaze-ros calibrate person` takes them. A bad fit leaves no profile."""
        self.face_the_camera()
        positions = moved(inverse(self.sight.base_from_camera), _MARKS)
        starts = np.arange(len(_MARKS)) * _SECONDS_EACH_SPOT + self.stamp
        spots = [
            Spot("", p, t, t + _SECONDS_EACH_SPOT) for p, t in zip(positions, starts, strict=True)
        ]
        gatherer = LookGatherer(spots)
        for mark in _MARKS:
            for rays in self.look(np.array(mark), _SECONDS_EACH_SPOT):
                gatherer.add(self.stamp, rays[:1])
        looks = gatherer.looks()[1]
        try:
            result = calibrate(looks, weights)
        except InputError:
            return
        if result.held_out < looks.subset(result.kept).errors().mean():
            self.sight.profile = result.profile

    def select(
        self, selector: Selector, rays: Sequence[GazeRay], things: Sequence[SceneObject]
    ) -> Proposal | None:
        """Give a selector one frame."""
        base_from_camera = self.sight.base_from_camera
        pitches = {
            ray.id: math.asin(-base_from_camera[2, :3] @ ray.face.camera_from_head[:, 2])
            for ray in rays
            if ray.face
        }
        in_base = [ray.in_frame(base_from_camera) for ray in rays]
        return selector.update(self.stamp, in_base, things, head_pitches=pitches)

    def claim(self, selector: Selector, things: Sequence[SceneObject]) -> None:
        """Face the camera and press the claim button."""
        self.select(selector, self.face_the_camera(), things)
        if selector.control.in_view:
            selector.control.give(selector.control.in_view[0])

    def somewhere_on(self, thing: SceneObject) -> Array:
        """People aim at an object's middle half, not at its exact centre."""
        return moved(thing.pose, thing.size * self.rng.uniform(-0.25, 0.25, 3))

    def first_proposal(
        self, selector: Selector, things: Sequence[SceneObject], wanted: SceneObject
    ) -> tuple[Proposal | None, float]:
        """What a look at `wanted` proposes within PATIENCE_S, and how long that took."""
        self.claim(selector, things)
        start = self.stamp
        for rays in self.look(self.somewhere_on(wanted), PATIENCE_S):
            self.select(selector, rays, things)
            if selector.proposal:
                break
        return selector.proposal, self.stamp - start
