"""Scaling a network's own expected error until its cone is honest on real people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaze_ros.core.errors import InputError
from gaze_ros.networks.weights import Cone
from gaze_ros.training.datasets.sample import Sample
from gaze_ros.training.prediction import predict
from gaze_ros.vision.estimator import GazeEstimator

COVERAGE = 0.68


def fit_cone(
    datasets: Sequence[Sequence[Sample]], estimator: GazeEstimator
) -> tuple[Cone, list[float]]:
    """The cone whose coverage is nearest 68% on every set, and its coverage on each."""
    estimator.weights = replace(estimator.weights, cone=Cone(scale=1.0))
    tables = []
    for samples in datasets:
        predictions = predict([replace(s, calibrate=False) for s in samples], estimator)
        rows = [
            (p.error, p.estimate.sigma) for p in predictions if p.sample.labelled and p.estimate
        ]
        if not rows:
            raise InputError("a data set has no labelled face: give one with yaw_deg and pitch_deg")
        tables.append(np.array(rows).T)

    def coverages(cone: Cone) -> list[float]:
        return [float((error <= cone.sigma(expected)).mean()) for error, expected in tables]

    def misfit(cone: Cone) -> float:
        # Of the cones that cover alike, the quantile loss prefers the one that tracks the error.
        misses = (error - cone.sigma(expected) for error, expected in tables)
        loss = np.mean([np.maximum(COVERAGE * m, (COVERAGE - 1) * m).mean() for m in misses])
        return float(loss) + 0.1 * max(abs(share - COVERAGE) for share in coverages(cone))

    # A scale below 1 would claim less error for a blurred or covered face than training saw.
    cones = (
        Cone(round(float(scale), 2), round(float(floor), 4))
        for scale in np.arange(1, 3, 0.05)
        for floor in np.radians(np.arange(0, 10, 0.25))
    )
    best = min(cones, key=misfit)
    return best, coverages(best)
