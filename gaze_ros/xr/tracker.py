"""XRGazeTracker: a headset's streams in, a gaze ray out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import GazeRay
from gaze_ros.core.transforms import from_pose
from gaze_ros.networks.weights import HEADSET_MODEL
from gaze_ros.xr import hands as skeleton
from gaze_ros.xr import plausibility
from gaze_ros.xr.conventions import SIDES, Conventions
from gaze_ros.xr.hands import POINTS, WRIST
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.motion import ARIA_REST_PITCH_DEG, WINDOW, Motion, pitched_down
from gaze_ros.xr.plausibility import FURTHEST, OBJECTS_HELD_S
from gaze_ros.xr.window import AGES, MOST_OBJECTS_SEEN, Stream, likeliest_objects

_UNKNOWN_GAZE = np.full((1, WINDOW, 3), np.nan, np.float32)


@dataclass(frozen=True, kw_only=True)
class XRConfig(Conventions):
    """The model, and the headset's conventions."""

    model: str = setting(
        HEADSET_MODEL, "The bundled weights, a trained file, or a folder of published checkpoints."
    )
    rest_pitch_deg: float = setting(
        ARIA_REST_PITCH_DEG,
        "How far the wearer's gaze rests below the forward axis. The default is Aria's.",
        within=(-30.0, 60.0),
    )


class XRGazeTracker:
    """Takes each stream at its own rate, late or out of order. It reads no clock.

    A pose is x, y, z, qx, qy, qz, qw. All is in one right-handed world, in metres and seconds.
    """

    def __init__(self, config: XRConfig | None = None, **settings: Any) -> None:
        """`settings` are fields of `XRConfig`."""
        self.config = config = replace(config or XRConfig(), **settings)
        self._model, self._rest_pitch = (
            XRModel.load(config.model),
            math.radians(config.rest_pitch_deg),
        )
        self._inside, self._own_from_head = config.inside_from_world, config.own_from_head
        self._head, self._hands = Stream((3, 4)), [Stream((POINTS, 3)) for _ in SIDES]
        self._objects, self._names = Stream((0, 3), OBJECTS_HELD_S), tuple[str, ...]()
        self._since, self._ever_rose, self._jumping = 0.0, -1.0, 0.0
        self.window: Motion | None = None
        """The last step's, in a Z-up world."""
        self.attended_hand = ""
        """`left` or `right` at the last step; blank if both were lost."""

    @property
    def stamp(self) -> float:
        """That of the newest head pose."""
        return self._head.newest_stamp

    @property
    def head_pose(self) -> Array:
        """The newest world_from_head, (3, 4), for a head that looks along x with z up."""
        return self._inside.T @ self._head.newest

    def add_head(self, stamp: float, pose: Sequence[float]) -> None:
        """A gap, or a jump as when the world is recentred, starts the window afresh."""
        sample, seconds = self._pose(pose), _checked(stamp) - self.stamp
        if -1 < seconds <= 0:
            if self._since <= stamp and seconds:
                self._head.add(stamp, sample)
            return
        rises = float(sample[2, 2])
        self._ever_rose = max(self._ever_rose, rises)
        plausibility.check_upright(rises, self._ever_rose)
        chord, _, _, distance = plausibility.lengths((sample - self._head.newest).T).tolist()
        broken = plausibility.is_break(seconds, distance, chord)
        self._head.add(stamp, sample)
        if broken:
            self._since = stamp
            # After a mere gap the scene still stands. After a jump it may be in the old world.
            gap = seconds > plausibility.LONGEST_GAP_S
            for stream in (self._head, *self._hands, *[self._objects] * (not gap)):
                stream.forget_before(stamp)
        self._jumping += 0.1 * (bool(broken) - self._jumping)

    def add_hand(self, side: str, stamp: float, joints: ArrayLike) -> None:
        """Positions (20, 21 or 26, 3), one wrist or controller pose (1, 7), or none if lost."""
        points = self.config.hand(side, np.asarray(joints, float))
        self._hands[SIDES.index(side)].add(_checked(stamp), points)

    def add_objects(self, stamp: float, names: Sequence[str], centres: ArrayLike) -> None:
        """Everything in the scene. It is believed for two seconds."""
        plausibility.check_count(len(names))
        if (names := tuple(names)) != self._names:
            known = {name: column for column, name in enumerate(self._names)}
            columns = np.array([known.get(name, -1) for name in names], int)
            values = np.full((len(self._objects.values), len(names), 3), np.nan, np.float32)
            values[:, columns >= 0] = self._objects.values[:, columns[columns >= 0]]
            self._objects.values, self._names = values, names
        points = np.asarray(centres, float).reshape(len(names), 3) @ self._inside.T
        self._objects.add(_checked(stamp), np.where(abs(points) < FURTHEST, points, np.nan))

    def step(self) -> GazeRay:
        """The ray at the newest head pose, in the headset's world."""
        if (stamp := self.stamp) == -math.inf:
            raise InputError("there is no head pose yet: call add_head first")
        plausibility.check_jumps(self._jumping)
        self.window = window = self._window(np.maximum(stamp - AGES, self._since)[None])
        eyes = window.head_position[0, -1].astype(float)
        reaches = [math.dist(wrist, eyes) for wrist in window.wrists[0, -1].tolist()]
        for reach in reaches:
            plausibility.check_reach(reach)
        estimates = self._model(window, self._rest_pitch)
        seen = [side for side, reach in zip(SIDES, reaches, strict=True) if not math.isnan(reach)]
        self.attended_hand = seen[-int(estimates.right_logits[0] >= 0)] if seen else ""
        direction = estimates.directions[0, -1] @ self._inside
        return GazeRay(
            id="wearer",
            stamp=stamp,
            origin=eyes @ self._inside,
            direction=direction,
            raw_direction=direction,
            sigma=float(estimates.sigmas[0]),
            valid=True,
        )

    def _window(self, times: Array) -> Motion:
        head, columns = self._head.at(times), None
        hands = np.concatenate([stream.at(times)[:, :, None] for stream in self._hands], axis=2)
        if len(self._names) > MOST_OBJECTS_SEEN:
            eyes, rest = (
                head[:, -1, :, 3],
                head[:, -1, :, :3] @ pitched_down(self._rest_pitch)[:, 0],
            )
            columns = likeliest_objects(
                self._objects.newest[None], eyes, rest, skeleton.centres(hands[:, -1])
            )
        return Motion(
            stamps=times,
            head_position=head[..., 3],
            head_rotation=head[..., :3],
            wrists=hands[..., WRIST, :],
            hands=hands,
            objects=self._objects.at(times, columns),
            gaze=_UNKNOWN_GAZE,
        )

    def _pose(self, pose: Sequence[float]) -> Array:
        """As `Conventions.heads` for one pose, but it says what is wrong."""
        sample = self._inside @ from_pose(pose)[:3]
        if max(map(abs, pose)) > FURTHEST:
            raise InputError("a pose is over 100 km away: give metres")
        sample[:, :3] = sample[:, :3] @ self._own_from_head
        return sample


def _checked(stamp: float) -> float:
    if not math.isfinite(stamp):
        raise InputError(f"a stamp is {stamp}: give seconds")
    return stamp
