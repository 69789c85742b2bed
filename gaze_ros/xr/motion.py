"""A headset's streams, frame by frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import unit
from gaze_ros.xr.hands import centres

RATE_HZ, WINDOW = 30, 15
ARIA_REST_PITCH_DEG = 30.0
Z_UP_FROM_Y_UP = np.array([[0.0, 0, -1], [-1, 0, 0], [0, 1, 0]])
STREAMS = ("head_position", "head_rotation", "wrists", "hands", "objects", "gaze")


@dataclass(frozen=True, eq=False, kw_only=True)
class Motion:
    """A recording (frames, ...), or a batch of windows (n, WINDOW, ...). NaN is not tracked."""

    stamps: Array
    head_position: Array
    head_rotation: Array
    """(..., 3, 3), whose columns point forwards, left and up."""
    wrists: Array
    """(..., 2, 3), left then right."""
    hands: Array
    """(..., 2, points, 3)."""
    objects: Array
    """(..., objects, 3): centres."""
    gaze: Array
    """The truth, for training and scoring."""

    def turned(self, rotation: Array) -> "Motion":
        """The same in a turned world."""
        vectors = {n: getattr(self, n) @ rotation.T for n in STREAMS if n != "head_rotation"}
        return replace(self, head_rotation=rotation @ self.head_rotation, **vectors)

    def with_hand_centres(self) -> "Motion":
        """With one point for each hand."""
        return replace(self, hands=centres(self.hands)[..., None, :])


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording:
    """A motion, with what its file says of it."""

    name: str
    motion: Motion
    y_up: bool = False
    """Whether the file's own world is Y-up. The motion's never is."""
    person: str = ""
    scene: str = ""
    activity: str = ""
    split: str = ""


def joined(motions: Sequence[Motion]) -> Motion:
    """One after another, with a gap that no window crosses."""
    most, stamps, start = max(m.objects.shape[1] for m in motions), [], 0.0
    for motion in motions:
        stamps.append(motion.stamps - motion.stamps[0] + start)
        start = stamps[-1][-1] + 10
    padded = [replace(m, objects=with_room_for(m.objects, most)) for m in motions]
    streams = {n: np.concatenate([getattr(m, n) for m in padded], dtype="f4") for n in STREAMS}
    return Motion(stamps=np.concatenate(stamps), **streams)


def with_room_for(objects: Array, count: int) -> Array:
    """At least this many objects, of which the added ones are not tracked."""
    missing = max(count - objects.shape[-2], 0)
    absent = np.full((*objects.shape[:-2], missing, 3), np.nan, objects.dtype)
    return np.concatenate([objects, absent], axis=-2) if missing else objects


def pitched_down(angle: float) -> Array:
    """head_from_rest: the rotation that lowers a head's forward axis."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


def level_rotation(forward: Array) -> Array:
    """The rotation of a head that looks along each direction, and does not roll."""
    forward = unit(forward)
    left = unit(np.cross((0, 0, 1), forward) + (0, 1e-9, 0))
    return np.stack([forward, left, np.cross(forward, left)], axis=-1)
