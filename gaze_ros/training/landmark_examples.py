"""What the landmark network is shown, and should answer. NaN is no label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.networks.crop import Crop
from gaze_ros.sim.sensor import clutter
from gaze_ros.training import augment
from gaze_ros.training.datasets.sample import Sample
from gaze_ros.training.stream import Example
from gaze_ros.vision.landmarks import (
    AVERAGE_FACE,
    EYE_SPAN,
    MIRRORED,
    NAMES,
    face_span,
)
from gaze_ros.vision.normalisation import View


@dataclass(frozen=True)
class LandmarkExamples:
    """Examples for the landmark network: faces, and places where a track must end."""

    crop: Crop
    backgrounds: Sequence[Picture]

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Example | None:
        """None if the sample lacks a landmark."""
        landmarks, kind = sample.points[: len(NAMES)].astype(float), rng.random()
        if not np.isfinite(landmarks).all():
            return None
        if kind < 0.15:
            return self._example(self._scenery(rng), rng)
        picture, span = sample.load(), face_span(landmarks)
        camera = sample.camera_for(picture)
        if kind < 0.25:
            return self._example(self._not_quite_a_face(picture, camera, landmarks, rng), rng)
        # Mostly the last frame's answer; sometimes a detector's box, or a fast movement.
        amount = 0.05 if rng.random() < 0.6 else 0.18
        view = View.of(camera, augment.jittered(landmarks, span, rng, amount), self.crop)
        patch, points = view.cut(picture), view.to_patch(landmarks)
        size = self.crop.span_px
        if kind < 0.28:
            centre = points[:4].mean(axis=0) + rng.normal([0, 0.2], 0.1) * size
            return self._example(augment.covered(patch, centre, 1.1 * size, rng), rng)
        if rng.random() < 0.12:
            patch = augment.masked(patch, points, size, rng)
        if rng.random() < 0.3:
            centre = rng.random(2) * [self.crop.width, self.crop.height]
            patch = augment.covered(patch, centre, rng.uniform(0.2, 0.55) * size, rng)
        head = view.angles(sample.direction(sample.head, view.towards_eyes))
        points = (points - self.crop.centre) / size
        if rng.random() < 0.5:
            patch, points, head = patch[:, ::-1], points[MIRRORED, :] * [-1, 1], head * [-1, 1]
        return self._example(patch, rng, points, head)

    def _not_quite_a_face(
        self, picture: Picture, camera: Camera, landmarks: Array, rng: np.random.Generator
    ) -> Picture:
        """A face that is off to one side or upside down, or one small part of it."""
        span, centre, kind = face_span(landmarks), landmarks.mean(axis=0), rng.random()
        turn = rng.uniform(0, 2 * np.pi)
        aside = span * np.array([np.cos(turn), np.sin(turn)])
        if kind < 0.4:
            wrong = landmarks + rng.uniform(1.0, 1.8) * aside
        elif kind < 0.6:
            wrong = augment.jittered(2 * centre - landmarks, span, rng, 0.25)
        else:
            wrong = (
                centre
                + rng.uniform(0.2, 0.4) * (landmarks - centre)
                + rng.uniform(0.3, 1.2) * aside
            )
        return View.of(camera, wrong, self.crop).cut(picture)

    def _scenery(self, rng: np.random.Generator) -> Picture:
        if self.backgrounds and rng.random() < 0.8:
            picture = self.backgrounds[int(rng.integers(len(self.backgrounds)))]
        else:
            picture = clutter(rng, 160, 160)
        height, width = picture.shape[:2]
        span = rng.uniform(12, max(min(height, width) / 6, 40))
        nowhere = AVERAGE_FACE[:, :2] / EYE_SPAN * span + rng.uniform(0.1, 0.9, 2) * [width, height]
        camera = Camera.from_field(width, height, 5)
        patch = View.of(camera, augment.jittered(nowhere, span, rng, 0.4), self.crop).cut(picture)
        if rng.random() < 0.5:  # Anything symmetric looks more like a face.
            half = self.crop.width // 2
            patch[:, -half:] = patch[:, half - 1 :: -1]
        return 255 - patch if rng.random() < 0.3 else patch

    def _example(
        self,
        patch: Picture,
        rng: np.random.Generator,
        points: Array | None = None,
        head: Array | None = None,
    ) -> Example:
        return {
            "patch": self.crop.planes(augment.degraded(patch, rng, smallest=0.5)),
            "points": np.full((len(NAMES), 2), np.nan) if points is None else points,
            "head": np.full(2, np.nan) if head is None else head,
            "present": np.array(float(points is not None)),
        }
