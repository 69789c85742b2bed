"""From a headset's own axes and skeletons to ours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import rotations
from gaze_ros.xr.hands import POINTS, STATIC_HANDS, from_skeleton
from gaze_ros.xr.motion import Z_UP_FROM_Y_UP
from gaze_ros.xr.plausibility import FURTHEST

SIDES = ("left", "right")
_AXES = {f"{s}{name}": int(f"{s}1") * np.eye(3)[k] for k, name in enumerate("xyz") for s in "+-"}
_LOST = np.full((POINTS, 3), np.nan)


@dataclass(frozen=True, kw_only=True)
class Conventions(Config):
    """How a headset states its poses: x, y, z, qx, qy, qz, qw, in a right-handed world."""

    world: str = setting("z_up", "OpenXR's is y_up.", choices=("z_up", "y_up"))
    forward: str = setting(
        "+x", "The axis along which a head looks, or a wrist points.", choices=tuple(_AXES)
    )
    head_up: str = setting(
        "auto",
        "The axis through the scalp. `auto` is the world's up, or +y if that is forward.",
        choices=("auto", *_AXES),
    )

    @cached_property
    def inside_from_world(self) -> Array:
        """The rotation into a Z-up world."""
        return Z_UP_FROM_Y_UP if self.world == "y_up" else np.eye(3)

    @cached_property
    def own_from_head(self) -> Array:
        """Forwards, left and up, in the axes of the headset's own poses."""
        usual = f"+{self.world[0]}"
        usual = usual if usual[1] != self.forward[1] else "+y" if usual == "+z" else "+z"
        forward, up = _AXES[self.forward], _AXES[usual if self.head_up == "auto" else self.head_up]
        if forward @ up:
            raise InputError("`forward` and `head_up` are one axis: change one")
        return np.column_stack([forward, np.cross(up, forward), up])

    def heads(self, poses: Array) -> Array:
        """(n, 7) to world_from_head (n, 3, 4), in our axes. NaN where a pose is none."""
        lengths = np.linalg.norm(poses[:, 3:], axis=1)
        sound = (np.abs(lengths - 1) < 0.1) & (np.abs(poses) < FURTHEST).all(axis=1)
        poses = np.where(sound[:, None], poses, np.nan)
        turns = rotations(poses[:, 3:]) @ self.own_from_head
        return self.inside_from_world @ np.concatenate([turns, poses[:, :3, None]], axis=2)

    def hand(self, side: str, joints: Array) -> Array:
        """Our points, from positions (20, 21 or 26, 3 or more) or one pose (1, 7). NaN if lost."""
        if side not in SIDES:
            raise InputError(f"the side is {side!r}: use left or right")
        if joints.shape == (1, 7):
            (wrist,) = self.heads(joints)
            return STATIC_HANDS[SIDES.index(side)] @ wrist[:, :3].T + wrist[:, 3]
        if not joints.size:
            return _LOST
        points = from_skeleton(np.atleast_2d(joints)[:, :3]) @ self.inside_from_world.T
        return points if abs(points).max() < FURTHEST else _LOST
