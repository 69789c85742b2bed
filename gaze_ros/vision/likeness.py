"""Whether a face is the one that was there a moment ago.

This is no recognition: it compares pixels, holds only for moments, and is never stored.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.networks.crop import Crop
from gaze_ros.vision.normalisation import View

_CROP = Crop(width=56, height=64, eye_row=26, span_px=28, whole_face=True, colour=False)
_SLACK_PX = 2
# Two real people in one pose and light reach 0.60. One person keeps 0.63 through a 6° turn.
_SAME_PERSON = 0.62


@dataclass(frozen=True)
class Likeness:
    """A thumbnail of a face's fine detail, without the broad shading that all faces share."""

    detail: Array
    points: Array

    @classmethod
    def of(cls, camera: Camera, picture: Picture, landmarks: Array) -> Likeness:
        """One face in one picture."""
        view = View.of(camera, landmarks, _CROP)
        patch = view.cut(picture).astype(np.float32)
        detail = cv2.GaussianBlur(patch, (5, 5), 0.7) - cv2.blur(patch, (5, 5))
        # Evening out the contrast keeps the eyes and mouth, which all faces have, from ruling.
        detail /= cv2.blur(np.abs(detail), (5, 5)) + 0.4
        return cls(detail / (np.linalg.norm(detail) + 1e-6), view.to_patch(landmarks[:6]))

    def matches(self, later: Likeness) -> bool:
        """Whether they correlate as they lie or, after a turn, once aligned quarter by quarter."""
        if np.vdot(self.detail, later.detail) >= _SAME_PERSON:
            return True
        design = np.column_stack([self.points, np.ones(len(self.points))])
        warp = np.linalg.lstsq(design, later.points, rcond=None)[0].T
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        aligned = cv2.warpAffine(later.detail, warp, (_CROP.width, _CROP.height), flags=flags)
        inner = slice(_SLACK_PX, -_SLACK_PX)
        scores = [
            cv2.matchTemplate(now, then[inner, inner], cv2.TM_CCORR_NORMED).max()
            for then, now in zip(_quarters(self.detail), _quarters(aligned), strict=True)
        ]
        return bool(np.mean(scores) >= _SAME_PERSON)


def _quarters(image: Array) -> list[Array]:
    rows, columns = (
        (slice(side // 2 + _SLACK_PX), slice(side // 2 - _SLACK_PX, None)) for side in image.shape
    )
    return [image[row, column] for row in rows for column in columns]
