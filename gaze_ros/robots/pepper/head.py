"""The geometry of Pepper's head, from its maker's URDF. Frames have x forward and z up."""

import math

import numpy as np
from transforms3d.euler import euler2mat

from gaze_ros.core.arrays import Array
from gaze_ros.core.transforms import rigid

TORSO_FRAME, HEAD_FRAME, CAMERA_FRAME = "torso", "Head", "CameraTop_optical_frame"
JOINTS = ["HeadYaw", "HeadPitch"]
HEAD_FROM_CAMERA = rigid([[0, 0, 1], [-1, 0, 0], [0, -1, 0]], (0.0868, 0, 0.1631))
FACE = (0.09, 0.0, 0.12)
"""Between its eyes, in the head's frame."""
_NECK = np.array([-0.038, 0, 0.1699])
# Well inside the joints' ranges, where the head cannot touch the shoulders or the tablet.
_MOST_YAW, _PITCH_RANGE = 1.0, (-0.6, 0.35)

Angles = tuple[float, float]
"""HeadYaw, positive to the left, and HeadPitch, positive downwards."""


def torso_from_head(angles: Angles) -> Array:
    """The head's pose."""
    return rigid(euler2mat(0, angles[1], angles[0]), _NECK)


def angles_towards(point: Array) -> Angles:
    """What puts a point of the torso's frame in the middle of the top camera's picture."""
    x, y, z = (point - _NECK).tolist()
    lens_height = float(HEAD_FROM_CAMERA[2, 3])
    pitch = math.asin(lens_height / max(math.hypot(x, y, z), 0.3)) - math.atan2(z, math.hypot(x, y))
    yaw = min(max(math.atan2(y, x), -_MOST_YAW), _MOST_YAW)
    return yaw, min(max(pitch, _PITCH_RANGE[0]), _PITCH_RANGE[1])
