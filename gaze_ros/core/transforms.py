"""Rigid transforms as 4x4 matrices, and a stamped tree of them."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.quaternions import quat2mat

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError

_HISTORY_S, _MOST_SAMPLES, _MOST_FRAMES = 10.0, 2000, 1000
_HELD_S = 0.3


def rigid(rotation: ArrayLike | None = None, translation: ArrayLike = (0, 0, 0)) -> Array:
    """The transform that turns, then shifts."""
    transform = np.eye(4)
    if rotation is not None:
        transform[:3, :3] = rotation
    transform[:3, 3] = translation
    return transform


def inverse(transform: Array) -> Array:
    """a_from_b to b_from_a."""
    rotation = transform[:3, :3].T
    return rigid(rotation, -rotation @ transform[:3, 3])


def moved(transform: Array, points: ArrayLike) -> Array:
    """A point, or rows of points, in the transform's target frame."""
    return np.asarray(points) @ transform[:3, :3].T + transform[:3, 3]


def about_z(angle: float) -> Array:
    """The rotation by `angle` about z."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def from_pose(pose: Sequence[float]) -> Array:
    """The transform of a position and a quaternion in ROS's order: x, y, z, qx, qy, qz, qw."""
    x, y, z, w = pose[3:]
    if not math.isfinite(sum(pose)):
        raise InputError("a pose holds NaN or infinity: fix its source")
    if not 0.9 < math.hypot(x, y, z, w) < 1.1:
        raise InputError(f"{(x, y, z, w)} is no rotation: give a quaternion of length 1")
    return rigid(quat2mat((w, x, y, z)), pose[:3])


def rotations(quaternions: Array) -> Array:
    """(..., 4) in ROS's order to (..., 3, 3), all at once."""
    unit = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    cross = np.cross(np.eye(3), unit[..., None, :3])
    return np.eye(3) + 2 * unit[..., 3, None, None] * cross + 2 * cross @ cross


def pose_between(earlier: Array, later: Array, share: float) -> Array:
    """Interpolates poses (..., 7) that are close together."""
    # q and -q are one rotation: take the one on the near side.
    side = np.where((earlier[..., 3:] * later[..., 3:]).sum(-1, keepdims=True) < 0, -1, 1)
    later = np.concatenate([later[..., :3], side * later[..., 3:]], axis=-1)
    return earlier + share * (later - earlier)


@dataclass
class _Link:
    parent: str
    fixed: Array | None = None
    stamps: deque[float] = field(default_factory=lambda: deque(maxlen=_MOST_SAMPLES))
    poses: deque[Sequence[float]] = field(default_factory=lambda: deque(maxlen=_MOST_SAMPLES))


class TransformTree:
    """What tf2's buffer does, without waiting: just beyond its samples, a link holds still."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, parent: str, child: str, pose: Sequence[float], stamp: float | None) -> None:
        """One sample of parent_from_child, as for `from_pose`. With no stamp it holds for ever."""
        if stamp is None:
            self._links[child] = _Link(parent, fixed=from_pose(pose))
            return
        link = self._links.get(child)
        if link is None or link.parent != parent or not link.stamps or stamp < link.stamps[-1] - 1:
            self._forget_before(stamp - _HISTORY_S)
            link = self._links[child] = _Link(parent)
        if not link.stamps or stamp > link.stamps[-1]:
            link.stamps.append(stamp)
            link.poses.append(pose)

    def ancestors(self, frame: str) -> list[str]:
        """The frame, its parent, and so on to the root."""
        chain = [frame]
        while (link := self._links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain

    def lookup(self, target: str, source: str, stamp: float) -> Array:
        """target_from_source at a time."""
        up, down = self.ancestors(source), self.ancestors(target)
        shared = next((frame for frame in up if frame in down), None)
        if shared is None:
            raise InputError(
                f"tf does not join `{source}` to `{target}`: publish that transform, or make one "
                "with `gaze-ros calibrate camera`"
            )
        transform = np.eye(4)
        for frame in up[: up.index(shared)]:
            transform = self._link_at(frame, stamp) @ transform
        for frame in reversed(down[: down.index(shared)]):
            transform = inverse(self._link_at(frame, stamp)) @ transform
        return transform

    def _link_at(self, child: str, stamp: float) -> Array:
        link = self._links[child]
        if link.fixed is not None:
            return link.fixed
        after = min(bisect_left(link.stamps, stamp), len(link.stamps) - 1)
        before = after if link.stamps[after] <= stamp else max(after - 1, 0)
        start, end = link.stamps[before], link.stamps[after]
        if before != after:
            poses = np.array(link.poses[before]), np.array(link.poses[after])
            pose = pose_between(*poses, (stamp - start) / (end - start))
            return from_pose([*pose[:3], *pose[3:] / (np.linalg.norm(pose[3:]) or 1)])
        if abs(stamp - end) > _HELD_S:
            raise InputError(
                f"tf's `{child}` is not known at the picture's time: check its publisher, and "
                "that the machines' clocks agree"
            )
        return from_pose(link.poses[after])

    def _forget_before(self, stamp: float) -> None:
        """Each face leaves frames behind."""
        moving = [child for child, link in self._links.items() if link.stamps]
        for index, child in enumerate(moving):
            if self._links[child].stamps[-1] < stamp or index < len(moving) - _MOST_FRAMES:
                del self._links[child]
