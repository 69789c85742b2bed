"""Measuring each real person's errors, with their face shrunk to its size at a distance."""

import math
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from tqdm import tqdm

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.error_statistics import PersonErrors
from gaze_ros.core.errors import InputError
from gaze_ros.sim.sensor import D435_720P, d435_colour
from gaze_ros.training.datasets.sample import Sample
from gaze_ros.training.locating import Locator
from gaze_ros.vision.estimator import GazeEstimator
from gaze_ros.vision.landmarks import eye_centres

DISTANCES = (0.8, 1.0, 1.5)
_EYE_SPAN = 0.063
_FRAMES = 3
_LANDMARK_JITTER_PX = 0.25
_LEAST_PICTURES = 20


def measure_errors(
    samples: Sequence[Sample], estimator: GazeEstimator
) -> dict[float, list[PersonErrors]]:
    """For each distance from a 720p D435, every subject's errors."""
    rng, locate = np.random.default_rng(0), Locator()
    rows: dict[tuple[float, str], list[Array]] = defaultdict(list)
    for sample in tqdm([s for s in samples if s.labelled], unit="picture", disable=None):
        picture = sample.load()
        landmarks = locate(
            sample, picture, sample.camera_for(picture), estimator.weights.design.crop
        )
        for distance in DISTANCES if landmarks is not None else ():
            assert landmarks is not None
            frames = [
                _frame(sample, picture, landmarks, distance, estimator, rng) for _ in range(_FRAMES)
            ]
            rows[distance, sample.subject].append(np.array(frames))
    people = {
        distance: [
            _fit(np.array(table))
            for (at, _), table in rows.items()
            if at == distance and len(table) >= _LEAST_PICTURES
        ]
        for distance in DISTANCES
    }
    if not all(people.values()):
        raise InputError(f"no subject has {_LEAST_PICTURES} labelled pictures: give a larger set")
    return people


def _frame(
    sample: Sample,
    picture: Picture,
    landmarks: Array,
    distance: float,
    estimator: GazeEstimator,
    rng: np.random.Generator,
) -> list[float]:
    """The error, the true gaze, the head's yaw and the cone, under one draw of the noise."""
    scale = D435_720P.fx * _EYE_SPAN / distance / math.dist(*eye_centres(landmarks))
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = d435_colour(small if small.ndim == 3 else np.dstack([small] * 3), rng)
    points = (landmarks + 0.5) * scale - 0.5 + rng.normal(0, _LANDMARK_JITTER_PX, landmarks.shape)
    camera = sample.camera_for(picture).scaled(scale, small.shape[1], small.shape[0])
    (estimate,) = estimator(camera, small, [points])
    true = estimate.view.angles(sample.direction(sample.gaze, estimate.view.towards_eyes))
    return [*(estimate.angles - true), *true, estimate.head[0], estimate.sigma]


def _fit(table: Array) -> PersonErrors:
    """`table` is (pictures, frames, `_frame`'s columns)."""
    means = table.mean(axis=1)
    design = np.column_stack([np.ones(len(means)), means[:, 2:5]])
    solution = np.linalg.lstsq(design, means[:, :2], rcond=None)[0]
    residual = (means[:, :2] - design @ solution).std(axis=0, ddof=len(solution))
    jitter = np.sqrt(table[..., :2].var(axis=1, ddof=1).mean(axis=0))
    return PersonErrors(solution[0], solution[1:].T, residual, jitter, float(means[:, 5].mean()))
