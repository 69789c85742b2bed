"""MediaPipe's face mesh and Intel's head-pose and gaze models, from files that the user brings.

They label photographs for training, and are the chain that our speed is measured against.
"""

import math
from pathlib import Path

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.errors import InputError
from gaze_ros.networks.openvino_graph import OpenVinoGraph

MESH_POINTS = {
    **{"l_out": 33, "l_in": 133, "r_in": 362, "r_out": 263},
    **{"mouth_l": 61, "mouth_r": 291, "nose": 1, "l_iris": 468, "r_iris": 473},
    **{"l_upper1": 161, "l_upper2": 159, "l_upper3": 157},
    **{"l_lower1": 163, "l_lower2": 145, "l_lower3": 154},
    **{"r_upper1": 388, "r_upper2": 386, "r_upper3": 384},
    **{"r_lower1": 390, "r_lower2": 374, "r_lower3": 381},
}
"""Our names for points of the mesh. Lid points count from the outer corner inwards."""

_FILES = (
    "face_landmarks_detector.tflite",
    "head-pose-estimation-adas-0001.xml",
    "gaze-estimation-adas-0002.xml",
)


class PeerChain:
    """Face mesh, then head pose, then gaze, on one thread."""

    def __init__(self, folder: Path) -> None:
        for name in _FILES:
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}: see docs/training.md for its source")
        self._mesh, self._head, self._gaze = (OpenVinoGraph(folder / name) for name in _FILES)

    def mesh(self, rgb: Picture, previous: Array, margin: float = 1.5) -> tuple[Array, bool]:
        """The 478 points, and whether a face is there, near some earlier points of that face."""
        roll = _roll(previous) if len(previous) > 263 else 0.0
        centre, side = _square_around(previous)
        patch, picture_from_patch = _cut(rgb, centre, margin * side, roll, 256)
        outputs = self._mesh(patch[None].astype(np.float32) / 255)
        points = outputs[0].reshape(-1, 3)[:, :2]
        points = points @ picture_from_patch[:, :2].T + picture_from_patch[:, 2]
        return points, bool(outputs[1].item() > 0)

    def head_and_gaze(self, rgb: Picture, mesh: Array) -> tuple[Array, Array]:
        """(yaw, pitch) of the head, in degrees, and the gaze direction from the camera line."""
        centre, side = _square_around(mesh)
        pose = self._head(_planar_bgr(_cut(rgb, centre, 1.15 * side, 0.0, 60)[0]))
        yaw, down = pose["angle_y_fc"].item(), pose["angle_p_fc"].item()
        roll = _roll(mesh)
        inputs = {"head_pose_angles": np.array([[yaw, down, 0]], np.float32)}
        for name, (a, b) in (("left", mesh[[33, 133]]), ("right", mesh[[362, 263]])):
            eye, _ = _cut(rgb, (a + b) / 2, 1.8 * math.dist(a, b), roll, 60)
            inputs[f"{name}_eye_image"] = _planar_bgr(eye)
        right, up, forward = self._gaze(inputs)[0][0]
        cos, sin = math.cos(roll), math.sin(roll)
        direction = np.array([cos * right + sin * up, sin * right - cos * up, -abs(forward)])
        return np.array([yaw, -down]), direction / np.linalg.norm(direction)


def _roll(mesh: Array) -> float:
    across, down = mesh[263] - mesh[33]
    return math.atan2(down, across)


def _square_around(points: Array) -> tuple[Array, float]:
    low, high = points.min(0), points.max(0)
    return (low + high) / 2, float((high - low).max())


def _cut(rgb: Picture, centre: Array, side: float, roll: float, size: int) -> tuple[Picture, Array]:
    cos, sin = side / size * math.cos(roll), side / size * math.sin(roll)
    linear = np.array([[cos, -sin], [sin, cos]])
    picture_from_patch = np.column_stack([linear, centre - linear.sum(1) * size / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(rgb, picture_from_patch, (size, size), flags=flags), picture_from_patch


def _planar_bgr(rgb: Picture) -> Array:
    return rgb[None, :, :, ::-1].transpose(0, 3, 1, 2).astype(np.float32)
