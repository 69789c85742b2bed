"""Where the person, cameras and objects are. The arm stands across from them, to one side."""

import math

import numpy as np
from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.core.geometry import frame_along
from gaze_ros.core.samples import SceneObject
from gaze_ros.core.transforms import about_z, rigid

EYES = np.array([0.26, -0.86, 0.43])
AHEAD = np.array([0.0, 1.0, -0.15])
ROW_Y = -0.40
TABLE_CENTRE, TABLE_SIZE = np.array([0.26, 0.05, -0.02]), np.array([1.4, 1.4, 0.04])
DEMO_DISTANCE = 1.0
ONLOOKER = Camera.from_field(960, 540, 66)
_CAMERA_HEIGHT = 0.15


def aimed(position: ArrayLike, target: ArrayLike) -> Array:
    """base_from_camera, for an upright camera."""
    forward = np.subtract(target, position)
    return rigid(frame_along(forward, np.cross(forward, (0, 0, 1))), position)


def face_camera(distance: float) -> Array:
    """On a low stand before the person, at this distance from their eyes."""
    ahead = math.sqrt(distance**2 - (EYES[2] - _CAMERA_HEIGHT) ** 2)
    return aimed((EYES[0], EYES[1] + ahead, _CAMERA_HEIGHT), EYES - (0, 0, 0.1))


def table_camera() -> Array:
    """Above the table's edge, where the waiting arm hides nothing."""
    return aimed((0.26, -0.62, 0.85), (0.26, -0.36, 0))


def onlooker() -> Array:
    """Where the demo is filmed from."""
    return aimed((1.5, 0.3, 0.8), (0.22, -0.35, 0.2))


def standing(
    name: str, x: float, y: float, size: ArrayLike, shape: str = "box", turn: float = 0.0
) -> SceneObject:
    """An object on the table."""
    extent = np.array(size, float)
    pose = rigid(about_z(turn), (x, y, extent[2] / 2))
    return SceneObject(name=name, pose=pose, size=extent, shape=shape)


def demo_objects() -> list[SceneObject]:
    """Of the sizes of YCB's soup can, gelatin box and a stack of its foam bricks."""
    return [
        standing("can", 0.1, ROW_Y - 0.02, (0.066, 0.066, 0.101), "cylinder"),
        standing("box", 0.26, ROW_Y, (0.073, 0.028, 0.085), turn=0.3),
        standing("brick", 0.42, ROW_Y - 0.02, (0.05, 0.075, 0.1), turn=-0.2),
    ]
