"""Whether a face is the one that was there a moment ago.

This is no recognition: it compares pixels, holds only for moments, and is never stored.
"""

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.networks.crop import Crop
from gaze_ros.vision.normalisation import View

_CROP = Crop(width=44, height=48, eye_row=14, span_px=24, whole_face=True, colour=False)
_SLACK_PX = 2


def likeness_of(camera: Camera, picture: Picture, landmarks: Array) -> Array:
    """A thumbnail of the face's fine detail. The broad shading, which all faces share, is gone."""
    patch = View.of(camera, landmarks, _CROP).cut(picture).astype(np.float32)
    detail = cv2.GaussianBlur(patch, (5, 5), 0.8) - cv2.blur(patch, (5, 5))
    # Evening out the contrast keeps the eyes and mouth, which also all share, from ruling.
    return detail / (cv2.blur(np.abs(detail), (7, 7)) + 0.3)


def similarity(earlier: Array, later: Array) -> float:
    """The best correlation, from -1 to 1, over small shifts."""
    inner = earlier[_SLACK_PX:-_SLACK_PX, _SLACK_PX:-_SLACK_PX]
    return float(cv2.matchTemplate(later, inner, cv2.TM_CCORR_NORMED).max())
