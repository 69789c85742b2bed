"""A person at one instant, and the exact truth about them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import frame_along, unit
from gaze_ros.sim.lids import IRIS_REACH_MM, PITCH_PIVOT_MM, Lids
from gaze_ros.sim.person import Person

CLOSED_BELOW_MM = 2.0
"""Lids that are closer than this count as closed."""


@dataclass(frozen=True)
class Pose:
    """Where a person is and what they look at, in the camera's optical frame."""

    person: Person
    position: Array
    """The point between the eyes."""
    facing: Array
    """The direction of the head."""
    target: Array
    right: tuple[float, float, float] = (1.0, 0.0, 0.0)
    """Roughly where the line from the picture's left eye to its right eye points."""
    blink: tuple[float, float] = (0.0, 0.0)
    widen: Array = field(default_factory=lambda: np.zeros(2))
    """How much further than usual the upper and lower lids are open, in millimetres."""

    @cached_property
    def camera_from_head(self) -> Array:
        """The 4x4 transform from head millimetres to camera metres."""
        transform = np.eye(4)
        transform[:3, :3] = frame_along(self.facing, self.right) * self.person.metres_per_mm
        between_eyes = np.array([0, 0, self.person.eyeballs[0, 2] + 7])
        transform[:3, 3] = self.position - transform[:3, :3] @ between_eyes
        return transform

    @property
    def gaze(self) -> Array:
        """The true direction of the ray that starts at `position`."""
        return unit(self.target - self.position)

    @cached_property
    def optical_axes(self) -> list[Array]:
        """Of the left and right eyeball, in head axes. The lines of sight meet at the target."""
        target = np.linalg.solve(self.camera_from_head, [*self.target, 1])[:3]
        sights = unit(target - self.person.eyeballs)
        return [self.person.optical_axis(eye, sight) for eye, sight in enumerate(sights)]

    def eyeball(self, eye: int) -> Array:
        """The centre of one eyeball, in head millimetres."""
        return self.person.eyeballs[eye] - (0, PITCH_PIVOT_MM * self.optical_axes[eye][1], 0)

    @cached_property
    def lids(self) -> list[Lids]:
        """Of the left and right eye."""
        return [
            rest.following(axis, self.person.lid_gains, self.widen, blink)
            for rest, axis, blink in zip(
                self.person.lids, self.optical_axes, self.blink, strict=True
            )
        ]

    @property
    def closed(self) -> list[bool]:
        """Whether the left and the right eye are shut."""
        return [lids.opening < CLOSED_BELOW_MM for lids in self.lids]

    def points(self) -> dict[str, Array]:
        """The landmarks, pupils and lid midpoints by name, in the camera's frame."""
        named = dict(zip(("mouth_l", "mouth_r", "nose"), self.person.nose_and_mouth, strict=True))
        for eye, (side, lids) in enumerate(zip("lr", self.lids, strict=True)):
            middles = (lids.points(curve, [0.5]) for curve in (lids.upper, lids.lower))
            on_lid = self.person.on_lid(eye, np.vstack([lids.outer, lids.inner, *middles]))
            for name, point in zip(("out", "in", "upper2", "lower2"), on_lid, strict=True):
                named[f"{side}_{name}"] = point
            named[f"{side}_pupil"] = self.eyeball(eye) + IRIS_REACH_MM * self.optical_axes[eye]
        rotation, origin = self.camera_from_head[:3, :3], self.camera_from_head[:3, 3]
        return {name: rotation @ point + origin for name, point in named.items()}
