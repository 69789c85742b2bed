"""How a person moves their eyes and head, in a world whose z axis points up."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import unit
from gaze_ros.core.transforms import moved
from gaze_ros.sim.person import Person
from gaze_ros.sim.pose import Pose

_HEAD_LAG_S = 0.13
_NECK = 0.09
_BLINK_EVERY_S, _BLINK_S = 4.0, 0.2
_SWAY, _SWAY_S = 0.006, 2.0
_NOD_S = 0.6


@dataclass(frozen=True, eq=False)
class Posture:
    """One instant."""

    eyes: Array
    facing: Array
    target: Array
    blink: float = 0.0

    @property
    def left(self) -> Array:
        """From the right eye to the left one."""
        return unit([-self.facing[1], self.facing[0], 0])

    def pose(self, person: Person, camera_from_world: Array) -> Pose:
        """The same, for the renderer."""
        rotation = camera_from_world[:3, :3]
        eyes, target = moved(camera_from_world, [self.eyes, self.target])
        right = tuple(rotation @ self.left)
        return Pose(person, eyes, rotation @ self.facing, target, right, (self.blink, self.blink))


class Actor:
    """The eyes jump to a target, and the head follows part of the way. They blink and sway."""

    def __init__(self, eyes: ArrayLike, ahead: ArrayLike, rng: np.random.Generator) -> None:
        """`eyes` and `ahead` are where they are, and face, at rest. Both may be set later."""
        self.eyes, self.ahead, self._rng = np.array(eyes, float), unit(ahead), rng
        self._habit = self._head_share = rng.uniform(0.45, 0.75)
        self._facing, self._leading = self.ahead, self.ahead
        self._target = self.eyes + self.ahead
        self._sway = np.zeros(3)
        self._to_blink = rng.exponential(_BLINK_EVERY_S) + 0.5
        self._nod_left = self._nod_depth = 0.0

    def look_at(self, target: ArrayLike, head_share: float | None = None) -> None:
        """Turn to a point. Unless told, the head's share of the turn varies about their habit."""
        self._target = np.array(target, float)
        varied = self._habit + self._rng.normal(0, 0.07)
        self._head_share = varied if head_share is None else head_share

    def nod(self, depth: float) -> None:
        """Dip the head by this angle and raise it, with the eyes on their target."""
        self._nod_left, self._nod_depth = _NOD_S, depth

    def step(self, seconds: float) -> Posture:
        """Let time pass."""
        gaze = unit(self._target - self.eyes)
        wanted = unit(self.ahead + self._head_share * (gaze - self.ahead))
        # Two lags in a row, solved exactly: a head has mass, so it gathers speed.
        lags = seconds / _HEAD_LAG_S
        behind, leading = self._facing - wanted, self._leading - wanted
        self._facing = unit(wanted + math.exp(-lags) * (behind + lags * leading))
        self._leading = wanted + math.exp(-lags) * leading
        kept = math.exp(-seconds / _SWAY_S)
        self._sway = kept * self._sway + self._rng.normal(0, _SWAY * math.sqrt(1 - kept**2), 3)
        self._to_blink -= seconds
        if self._to_blink < -_BLINK_S:
            self._to_blink = self._rng.exponential(_BLINK_EVERY_S) + 0.5
        blink = min(1.5 * math.sin(math.pi * max(-self._to_blink, 0) / _BLINK_S), 1)
        self._nod_left = max(self._nod_left - seconds, 0)
        dip = self._nod_depth * math.sin(math.pi * self._nod_left / _NOD_S) ** 2
        pitch, level = math.asin(self._facing[2]) - dip, unit(self._facing * (1, 1, 0))
        facing = math.cos(pitch) * level + (0, 0, math.sin(pitch))
        eyes = self.eyes + self._sway + _NECK * (facing - self.ahead)
        return Posture(eyes, facing, self._target, blink)
