"""From a face in a picture to a head in space."""

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import frame_along
from gaze_ros.vision.landmarks import AVERAGE_FACE, MOUTH_CORNERS, eye_centres
from gaze_ros.vision.normalisation import View

# Forehead and cheeks, as steps along the eye line and towards the mouth. They lie evenly about
# the eyes, so a tilt cancels; the eyes themselves, behind glasses, often have no reading.
_SKIN = np.array(
    [(x, y) for x in np.linspace(-0.5, 0.5, 8) for y in (-0.45, -0.35, -0.25)]
    + [(s * x, y) for s in (-1, 1) for x in (0.32, 0.42, 0.52, 0.62) for y in (0.25, 0.35, 0.45)]
)
_LEAST_READINGS = 0.3
# No head is this many times larger or smaller than average: such a reading is of something else.
_IMPLAUSIBLE = 3.0
_FACE_SHAPE = AVERAGE_FACE[:6] - AVERAGE_FACE[:6].mean(axis=0)


def head_rotation(view: View, facing: Array) -> Array:
    """camera_from_head, for a head whose eyes are level in `view`."""
    right, _, forward = view.camera_from_view.T
    return frame_along(-facing, (facing @ right) * forward - (facing @ forward) * right)


def locate_eyes(
    view: View, landmarks: Array, camera_from_head: Array, depth: Array | None
) -> tuple[Array, str]:
    """The point between the eyes, and whether `depth` or `face_size` gave its distance."""
    towards = view.towards_eyes
    # Weak perspective: the scale that best lays an average face, so turned, on the landmarks.
    model = _FACE_SHAPE @ (camera_from_head.T @ view.camera_from_view[:, :2])
    seen = view.to_patch(landmarks[:6]) / view.focal
    by_size = towards * (np.vdot(model, model) / np.vdot(model, seen))
    z = None if depth is None else _median_depth(view.camera, landmarks, depth)
    if z is None or not 1 / _IMPLAUSIBLE < z / by_size[2] < _IMPLAUSIBLE:
        return by_size, "face_size"
    return towards * (z / towards[2]), "depth"


def check_depth(camera: Camera, depth: Array) -> None:
    """Refuse a depth image that cannot be aligned to this camera. It may be decimated."""
    if not isinstance(depth, np.ndarray) or depth.ndim != 2 or depth.dtype.kind not in "uif":
        raise InputError("depth must be a 2D array: integer millimetres, or float metres")
    height, width = depth.shape
    if not height or abs(width / height * camera.height / camera.width - 1) > 0.005:
        raise InputError(
            f"depth is {width}x{height} and colour is {camera.width}x{camera.height}: "
            "use depth that is aligned to colour"
        )


def _median_depth(camera: Camera, landmarks: Array, depth: Array) -> float | None:
    left, right = eye_centres(landmarks)
    middle = (left + right) / 2
    axes = np.array([right - left, landmarks[MOUTH_CORNERS].sum(axis=0) / 2 - middle])
    x, y = ((middle + _SKIN @ axes + 0.5) * (depth.shape[1] / camera.width)).astype(int).T
    inside = (x >= 0) & (y >= 0) & (x < depth.shape[1]) & (y < depth.shape[0])
    readings = depth[y[inside], x[inside]]
    readings = np.sort(readings[(readings > 0) & (readings < np.inf)])
    if len(readings) < _LEAST_READINGS * len(_SKIN):
        return None
    return float(readings[len(readings) // 2]) * (1 if depth.dtype.kind == "f" else 0.001)
