"""Finding the face of a labelled sample, the same way for training and for evaluation."""

from functools import cached_property

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.networks.crop import Crop
from gaze_ros.training.datasets.sample import Sample
from gaze_ros.vision.detector import FaceDetector
from gaze_ros.vision.follower import Follower
from gaze_ros.vision.landmarks import NAMES, landmarks_at_eyes, landmarks_in_box


class Locator:
    """Takes the given landmarks, else starts from the given box, else detects the largest face."""

    def __call__(
        self, sample: Sample, picture: Picture, camera: Camera, crop: Crop
    ) -> Array | None:
        """The landmarks that `crop` needs, or None if there is no face."""
        given = sample.points[: len(NAMES) if crop.whole_face else 4].astype(float)
        if np.isfinite(given).all():
            return given
        if np.isfinite(given[:4]).all():
            start = landmarks_at_eyes(given[:4])
        elif np.isfinite(sample.box).all():
            start = landmarks_in_box(sample.box)
        else:
            starts = [landmarks_in_box(box) for box in self._detector.detect(picture)]
            faces = self._follower.settle(camera, picture, starts)
            return next((face.landmarks for face in faces if face.present), None)
        return self._follower.settle(camera, picture, [start])[0].landmarks

    # Made on first use: loader processes each need their own, and labelled sets need neither.
    @cached_property
    def _follower(self) -> Follower:
        return Follower()

    @cached_property
    def _detector(self) -> FaceDetector:
        return FaceDetector()
