"""What Pan-AP is shown, and should answer. NaN is no label."""

import math
from dataclasses import dataclass

import numpy as np

from gaze_ros.networks.crop import Crop
from gaze_ros.training import augment, redirection
from gaze_ros.training.datasets.sample import POINTS, Sample
from gaze_ros.training.locating import Locator
from gaze_ros.training.stream import Example
from gaze_ros.vision.landmarks import (
    eye_centres,
)
from gaze_ros.vision.normalisation import View

_EYE_POINTS = [
    POINTS.index(f"{side}_{name}")
    for side in "lr"
    for name in ("out", "in", "pupil", "upper2", "lower2")
]
_LIDS = np.array(_EYE_POINTS).reshape(2, 5)[:, [0, 1, 3, 4]]
_IRISES = [POINTS.index("l_iris"), POINTS.index("r_iris")]
_MOVABLE = [*_LIDS.ravel(), *_IRISES]
_TURN_SPREAD, _LARGEST_TURN = math.radians(9), math.radians(18)


@dataclass(frozen=True)
class GazeExamples:
    """Examples for Pan-AP."""

    crop: Crop
    locate: Locator

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Example | None:
        """None if the picture shows no face."""
        picture = sample.load()
        camera = sample.camera_for(picture)
        landmarks = self.locate(sample, picture, camera, self.crop)
        if landmarks is None:
            return None
        span = float(np.linalg.norm(np.subtract(*eye_centres(landmarks))))
        view = View.of(camera, augment.jittered(landmarks, span, rng, 0.022), self.crop)
        patch, points = view.cut(picture), view.to_patch(sample.points)
        eye_points, closed = points[_EYE_POINTS], sample.closed.copy()
        towards_eyes = camera.rays(landmarks[:4]).mean(axis=0)
        gaze = view.angles(sample.direction(sample.gaze, towards_eyes))
        head = view.angles(sample.direction(sample.head, towards_eyes))
        if (closed == 0).all() and np.isfinite([*points[_MOVABLE].ravel(), head[0]]).all():
            lids = points[_LIDS]
            front_span = math.dist(*lids[:, :2].mean(axis=1)) / math.cos(head[0])
            if rng.random() < 0.03:
                patch = redirection.shut(patch, lids, front_span)
                closed[:], eye_points[:] = 1, np.nan
            elif (yaw := _new_yaw(gaze[0], head[0], rng)) is not None:
                irises_x = points[_IRISES, 0]
                patch = redirection.turned_sideways(patch, lids, irises_x, front_span, gaze[0], yaw)
                gaze[0] = yaw
        if rng.random() < 0.08 and np.isfinite(points[6]).all():
            patch = augment.masked(patch, points, self.crop.span_px, rng)
        hidden = rng.random(2) < (0.8 if rng.random() < 0.02 else 0.02)
        for eye in np.flatnonzero(hidden):
            centre = eye_centres(view.to_patch(landmarks))[eye] + rng.normal(0, 4, 2)
            patch = augment.covered(patch, centre, 0.35 * self.crop.span_px, rng)
            eye_points[5 * eye : 5 * eye + 5], closed[eye] = np.nan, np.nan
        return {
            "patch": self.crop.planes(augment.degraded(patch, rng, smallest=0.33)),
            "gaze": gaze,
            "head": head,
            "closed": closed,
            "eye_points": eye_points,
        }


def _new_yaw(yaw: float, head_yaw: float, rng: np.random.Generator) -> float | None:
    """None if an iris is, or would end up, too far behind a corner to be moved."""
    new_yaw = yaw + float(np.clip(rng.normal(0, _TURN_SPREAD), -_LARGEST_TURN, _LARGEST_TURN))
    movable = abs(yaw - head_yaw) < 0.6 and max(abs(new_yaw - head_yaw), abs(head_yaw)) < 0.7
    return new_yaw if movable else None
