"""Searching a stream for faces, only where its picture has changed."""

import math

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.vision.detector import FaceDetector

_STEP_PX, _CELL_PX = 4, 16
_CHANGED_LEVELS = 6
_MARGIN_PX, _MARGIN_SHARE = 64, 0.25
_WHOLE_EVERY_S = 3.0


class FaceSearch:
    """What was found where nothing has changed still stands. Now and then all is searched."""

    def __init__(self, detector: FaceDetector) -> None:
        self._detector = detector
        self.reset()

    def reset(self) -> None:
        """The next picture has nothing to do with the last."""
        self._whole_at, self._size = -math.inf, (0, 0)
        self._searched: Array = np.zeros((0, 0), np.uint8)
        self._found: tuple[Array, Array] = np.zeros((0, 4)), np.zeros(0)

    def __call__(self, picture: Picture, stamp: float) -> tuple[Array, Array]:
        """As `FaceDetector.detect_with_scores`."""
        height, width = size = picture.shape[:2]
        sparse = np.ascontiguousarray(np.atleast_3d(picture)[::_STEP_PX, ::_STEP_PX])
        cells = cv2.resize(
            sparse, (-(-width // _CELL_PX), -(-height // _CELL_PX)), interpolation=cv2.INTER_AREA
        )
        if (size, cells.shape) != (
            self._size,
            self._searched.shape,
        ) or not 0 < stamp - self._whole_at < _WHOLE_EVERY_S:
            self._whole_at, self._size, self._searched = stamp, size, cells
            self._found = self._detector.detect_with_scores(picture)
            return self._found
        changed = np.atleast_3d(cv2.absdiff(cells, self._searched)).max(axis=2) > _CHANGED_LEVELS
        if changed.any():
            self._searched[changed] = cells[changed]
            left, top, across, down = (
                _CELL_PX * v for v in cv2.boundingRect(changed.view(np.uint8))
            )
            self._search(picture, np.array([left, top, left + across, top + down], float))
        return self._found

    def _search(self, picture: Picture, change: Array) -> None:
        boxes, scores = self._found
        touched = _overlapping(boxes, _widened(change))
        corners = np.vstack([change, boxes[touched]])
        region = _widened(np.r_[corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)])
        left, top, right, bottom = np.maximum(region, 0).astype(int)
        new_boxes, new_scores = self._detector.detect_with_scores(
            picture[top:bottom, left:right], whole_pixels=math.prod(self._size)
        )
        new_boxes += (left, top, left, top)
        kept = ~touched & np.array([not _overlapping(new_boxes, box).any() for box in boxes], bool)
        boxes, scores = np.vstack([boxes[kept], new_boxes]), np.r_[scores[kept], new_scores]
        order = np.argsort(boxes[:, 0] - boxes[:, 2], kind="stable")
        self._found = boxes[order], scores[order]


def _widened(box: Array) -> Array:
    margin = _MARGIN_PX + _MARGIN_SHARE * min(box[2:] - box[:2])
    return box + (-margin, -margin, margin, margin)


def _overlapping(boxes: Array, box: Array) -> Array:
    return np.asarray(((boxes[:, :2] < box[2:]) & (boxes[:, 2:] > box[:2])).all(axis=1))
