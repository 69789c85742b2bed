"""A scripted visit to Pepper, in the frame of its torso."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.transforms import moved
from gaze_ros.sim.actor import Actor, Posture

_FAR, _NEAR = np.array([3.0, 0.9, 0.6]), np.array([1.05, 0.25, 0.6])
_PHONE, _WINDOW = _NEAR + (-0.3, -0.05, -0.3), np.array([0.0, -1.2, 0.7])
_JUMPER_RGB = (52, 78, 116)
_JUMPER_HALF = ((0.03, -0.16), (0.07, -0.135), (0.19, -0.18), (0.23, -0.25), (0.25, -1.4))


@dataclass(frozen=True)
class _Act:
    name: str
    seconds: float
    walks_to: Array
    looks_at: Array | None
    """None is the robot's face."""


_SCRIPT = (
    _Act("walks up", 3.5, _NEAR, np.array([-2.0, -2.5, 0.0])),
    _Act("reads a phone", 2.5, _NEAR, _PHONE),
    _Act("glances at the robot", 0.6, _NEAR, None),
    _Act("looks away", 2.0, _NEAR, _WINDOW),
    _Act("looks at the robot", 4.5, _NEAR, None),
    _Act("looks away again", 1.5, _NEAR, _WINDOW),
    _Act("leaves", 2.0, _FAR * (1, 5, 1), np.array([5.0, 9.0, 0.0])),
    _Act("has gone", 7.0, _FAR * (1, 5, 1), np.array([5.0, 9.0, 0.0])),
)


class Visit:
    """It repeats."""

    def __init__(self) -> None:
        self._actor = Actor(_FAR, (-1, -0.25, 0), np.random.default_rng(0))
        self._index, self._left = 0, _SCRIPT[0].seconds

    @property
    def doing(self) -> str:
        """In words."""
        return _SCRIPT[self._index].name

    def step(self, seconds: float, robot_face: Array) -> Posture:
        """Let time pass."""
        act, actor = _SCRIPT[self._index], self._actor
        actor.eyes += (act.walks_to - actor.eyes) * min(seconds / self._left, 1)
        actor.look_at(robot_face if act.looks_at is None else act.looks_at, head_share=0.55)
        self._left -= seconds
        if self._left <= 0:
            self._index = (self._index + 1) % len(_SCRIPT)
            self._left = _SCRIPT[self._index].seconds
            actor.eyes = actor.eyes if self._index else _FAR.copy()
        return actor.step(seconds)


def draw_jumper(rgb: Picture, camera: Camera, camera_from_torso: Array, posture: Posture) -> None:
    """A flat body below a rendered head, in place."""
    half = np.array([(0, y, z) for y, z in _JUMPER_HALF])
    outline = moved(camera_from_torso, posture.eyes + np.vstack([half, half[::-1] * (1, -1, 1)]))
    if outline[:, 2].min() > 0.2:
        cv2.fillPoly(rgb, [camera.project(outline).astype(np.int32)], _JUMPER_RGB, cv2.LINE_AA)
