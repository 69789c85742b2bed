"""The probability that one ray rests on each thing.

The gaze rests anywhere on a thing, and the ray misses by an error that its cone describes. Seen
from the eyes, thing i draws rays about its centre with covariance C_i = s^2 I + E_i, where E_i
is its own spread. Bayes' rule weighs these densities against an even one for "none of these".
"""

import math
from collections.abc import Sequence

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import frame_along, unit
from gaze_ros.core.samples import SIGMA_IN_DEVIATIONS, SceneObject

# Student's t, since some people's bias is far beyond what a Gaussian allows.
_DEGREES_OF_FREEDOM = 8.0
_T_SCALE = SIGMA_IN_DEVIATIONS**2 / (_DEGREES_OF_FREEDOM * (0.32 ** (-2 / _DEGREES_OF_FREEDOM) - 1))
# A look at any one thing is as likely as a look at bare room of this many steradians.
_NOTHING_SR = 0.7
_LEAST_SIGMA = math.radians(0.5)
# Two things this many sigmas apart are mistaken for each other about one time in six.
_CONFUSED_WITHIN_SIGMAS = 1.3


class Targets:
    """Things, laid out for speed."""

    def __init__(self, things: Sequence[SceneObject]) -> None:
        self.things = things
        self.names = [thing.name for thing in things]
        poses = np.array([thing.pose for thing in things]).reshape(-1, 4, 4)
        self._centres = poses[:, :3, 3]
        # An even spread over a length l has a deviation of l / sqrt(12).
        sizes = np.array([thing.size for thing in things]).reshape(-1, 1, 3)
        self._deviations = poses[:, :3, :3] * sizes / math.sqrt(12)

    def probabilities(self, origin: Array, direction: Array, sigma: float) -> Array:
        """One for each thing, then one for none of them. They sum to 1."""
        frame = frame_along(direction)
        offsets = (self._centres - origin) @ frame
        aside = np.maximum(np.hypot(offsets[:, 0], offsets[:, 1]), 1e-9)
        x, y = offsets[:, :2].T * np.arctan2(aside, offsets[:, 2]) / aside
        distance = np.maximum(np.hypot(aside, offsets[:, 2]), 1e-3)
        across, down = np.einsum("ia,nik->ank", frame[:, :2], self._deviations) / distance[:, None]
        variance = _T_SCALE * (max(sigma, _LEAST_SIGMA) / SIGMA_IN_DEVIATIONS) ** 2
        xx, yy = variance + (across * across).sum(1), variance + (down * down).sum(1)
        xy = (across * down).sum(1)
        determinant = xx * yy - xy * xy
        squared = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant
        falloff = (1 + squared / _DEGREES_OF_FREEDOM) ** (-1 - _DEGREES_OF_FREEDOM / 2)
        weights = np.append(falloff / (2 * math.pi * np.sqrt(determinant)), 1 / _NOTHING_SR)
        return weights / weights.sum()

    def confusable(self, eyes: Array, sigma: float) -> tuple[str, str, float] | None:
        """The closest two things and their angle, if a cone this wide cannot tell them apart."""
        chosen = [k for k, thing in enumerate(self.things) if thing.role != "obstacle"]
        if len(chosen) < 2:
            return None
        directions = unit(self._centres[chosen] - eyes + 1e-9)
        cosines = directions @ directions.T - 3 * np.eye(len(chosen))
        first, second = np.unravel_index(cosines.argmax(), cosines.shape)
        angle = math.acos(min(cosines[first, second], 1))
        if angle >= _CONFUSED_WITHIN_SIGMAS * sigma:
            return None
        one, other = sorted(self.names[chosen[k]] for k in (first, second))
        return one, other, angle
