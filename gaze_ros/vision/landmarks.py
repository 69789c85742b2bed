"""The seven points that describe a face. Left and right are the picture's."""

import numpy as np

from gaze_ros.core.arrays import Array

NAMES = ("l_out", "l_in", "r_in", "r_out", "mouth_l", "mouth_r", "nose")
MIRRORED = (3, 2, 1, 0, 5, 4, 6)
"""Which point each one becomes in a mirrored picture."""

EYE_CORNERS, MOUTH_CORNERS = slice(0, 4), slice(4, 6)
EYE_SPAN = 0.063
"""The distance between an average adult's eye centres."""

MOUTH_DROP = 1.07
"""The distance from the eye line to the mouth, in eye spans."""

AVERAGE_FACE = np.array(
    [
        [-0.0448, 0.0, 0.003],
        [-0.0182, 0.0, -0.003],
        [0.0182, 0.0, -0.003],
        [0.0448, 0.0, 0.003],
        [-0.027, MOUTH_DROP * EYE_SPAN, -0.008],
        [0.027, MOUTH_DROP * EYE_SPAN, -0.008],
        [0.0, 0.038, -0.034],
    ]
)
"""An adult who faces the camera, in its optical axes, about the point between the eyes."""

_SPANS_IN_A_BOX = 2.35
_EYES_ABOVE_BOX_CENTRE = 0.45


def landmarks_in_box(box: Array) -> Array:
    """A first guess (7, 2) from a face box (left, top, right, bottom)."""
    centre, size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
    span = np.sqrt(size.prod()) / _SPANS_IN_A_BOX
    return centre + span * (AVERAGE_FACE[:, :2] / EYE_SPAN - [0, _EYES_ABOVE_BOX_CENTRE])


def eye_centres(landmarks: Array) -> Array:
    """The midpoints of the left and of the right eye's corners, in pixels or as rays."""
    return (landmarks[0:4:2] + landmarks[1:4:2]) / 2


def face_span(landmarks: Array) -> float:
    """The eye span that this face would have if it were not turned, in the landmarks' unit."""
    left, right = eye_centres(landmarks)
    across, down = right - left, (landmarks[4] + landmarks[5] - left - right) / (2 * MOUTH_DROP)
    return float(max(across @ across, down @ down) ** 0.5)


def box_around(landmarks: Array) -> Array:
    """The square face box (left, top, right, bottom) that a detector would draw."""
    centre = 0.58 * landmarks[EYE_CORNERS].mean(0) + 0.42 * landmarks[MOUTH_CORNERS].mean(0)
    half = face_span(landmarks) * _SPANS_IN_A_BOX / 2
    return np.concatenate([centre - half, centre + half])


def landmarks_at_eyes(corners: Array) -> Array:
    """A first guess (7, 2) from the four eye corners."""
    left, right = eye_centres(corners)
    x, y = (right - left) / EYE_SPAN
    return (left + right) / 2 + AVERAGE_FACE[:, :2] @ np.array([[x, y], [-y, x]])
