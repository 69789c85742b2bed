"""dlib's face detectors."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import MissingExtraError, require

# A small picture is enlarged, at most twice, while that costs no more than a 720p one.
_CHEAP_PIXELS = 1280 * 720
_MOST_PIXELS = 1920 * 1080


@dataclass(frozen=True, kw_only=True)
class DetectorConfig(Config):
    """Which detector runs, and on how many pixels."""

    detector: str = setting(
        "hog",
        "dlib's detector. `cnn` finds more poses, in seconds a frame.",
        choices=("hog", "cnn"),
    )
    detection_scale: float = setting(
        0.0,
        "Resize pictures by this before detecting; faces need about 70 px. 0 enlarges small "
        "pictures towards 720p, at most twice, and shrinks large ones to 1080p.",
        within=(0.0, 8.0),
    )
    detection_threshold: float = setting(
        0.0,
        "HOG's least score. Lower finds more poses, and more that is no face.",
        within=(-2.0, 3.0),
    )


class FaceDetector:
    """Finds upright faces in a whole picture."""

    def __init__(self, config: DetectorConfig | None = None) -> None:
        self._config = config or DetectorConfig()
        dlib = require("dlib", "dlib")
        if self._config.detector == "cnn":
            self._dlib = dlib.cnn_face_detection_model_v1(str(_cnn_weights()))
        else:
            self._dlib = dlib.get_frontal_face_detector()

    def detect(self, picture: Picture) -> Array:
        """Boxes (n, 4) of left, top, right and bottom, the largest first."""
        return self.detect_with_scores(picture)[0]

    def detect_with_scores(self, picture: Picture, whole_pixels: int = 0) -> tuple[Array, Array]:
        """The boxes, and dlib's score for each.

        For a part of a picture, give the whole's size. A part costs at most a 720p picture.
        """
        if self._config.detector == "hog" and picture.ndim == 3:
            picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        height, width = picture.shape[:2]
        scale = self._config.detection_scale or automatic_scale(height * width, whole_pixels)
        if scale != 1:
            size = max(round(width * scale), 1), max(round(height * scale), 1)
            method = cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR
            picture = cv2.resize(picture, size, interpolation=method)
        picture = np.ascontiguousarray(picture)
        if self._config.detector == "cnn":
            found = self._dlib(picture, 0)
            rectangles, scores = [f.rect for f in found], [f.confidence for f in found]
        else:
            rectangles, scores, _ = self._dlib.run(picture, 0, self._config.detection_threshold)
        boxes = np.array([[r.left(), r.top(), r.right(), r.bottom()] for r in rectangles])
        boxes = boxes.reshape(-1, 4) / scale
        order = np.argsort(boxes[:, 0] - boxes[:, 2], kind="stable")
        return boxes[order], np.array(scores)[order]


def automatic_scale(pixels: int, whole_pixels: int = 0) -> float:
    """What a `detection_scale` of 0 means for a picture of this many pixels, or a part of one."""
    if whole_pixels:
        return float(min(automatic_scale(whole_pixels), (_CHEAP_PIXELS / pixels) ** 0.5))
    if pixels < _CHEAP_PIXELS:
        return float(min((_CHEAP_PIXELS / pixels) ** 0.5, 2))
    return float(min((_MOST_PIXELS / pixels) ** 0.5, 1))


def _cnn_weights() -> Path:
    # Found without importing: the package's own code needs pkg_resources, which is gone.
    package = importlib.util.find_spec("face_recognition_models")
    if package is None or package.origin is None:
        raise MissingExtraError(
            "the CNN detector's weights are not installed: "
            "run `pip install '.[cnn]'` in the gaze_ros checkout"
        )
    return Path(package.origin).parent / "models" / "mmod_human_face_detector.dat"
