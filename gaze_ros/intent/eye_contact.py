"""The probability that a look rests on a face or a lens.

Bayes' rule weighs the density of the ray's miss, if it does, against an even density for a look
at anything else. On real people a ray errs less sideways than up and down.
"""

import math

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import frame_along
from gaze_ros.core.samples import GazeRay

FACE_RADIUS = 0.07

# Standard deviations, as shares of the cone, and the steradians over which other looks spread.
_ACROSS_SIGMAS, _UP_SIGMAS, _ELSEWHERE_SR = 0.45, 0.64, 0.5
# Looks down, as at a phone, are common and are read too small, so the window sits a little high.
_WINDOW_RISE = math.radians(1.5)
_SIGMA_RANGE = math.radians(3), math.radians(7)

# The same for one picture, set on real people who look at a lens or just beside it.
_LENS_ACROSS, _PER_HEAD_YAW, _LENS_UP = math.radians(2.2), 0.18, math.radians(6)
_LENS_READS_UP, _BESIDE_LENS_SR = math.radians(1.5), 0.1


def contact_with(ray: GazeRay, face: Array, radius: float) -> float | None:
    """For a round target, in a frame whose z axis points up. None if the ray is invalid."""
    towards = face - ray.origin
    if not ray.valid or (distance := float(np.linalg.norm(towards))) < 1e-3:
        return None
    x, y, z = (ray.direction @ frame_along(towards, (towards[1], -towards[0], 0))).tolist()
    # A vague ray must not turn looks past the robot into looks at it.
    sigma = min(max(ray.sigma, _SIGMA_RANGE[0]), _SIGMA_RANGE[1])
    extent = math.atan(radius / distance) / 2  # The deviation of an even disc.
    across, up = math.hypot(_ACROSS_SIGMAS * sigma, extent), math.hypot(_UP_SIGMAS * sigma, extent)
    return _probability(
        math.atan2(x, z), math.atan2(y, z) + _WINDOW_RISE, across, up, _ELSEWHERE_SR
    )


def contact_with_lens(angles: Array, head_yaw: float) -> float:
    """For a network's (yaw, pitch). How deep the eyes lie, which varies, tells on a turned head."""
    across = math.hypot(_LENS_ACROSS, _PER_HEAD_YAW * head_yaw)
    return _probability(angles[0], angles[1] - _LENS_READS_UP, across, _LENS_UP, _BESIDE_LENS_SR)


def _probability(yaw: float, pitch: float, across: float, up: float, elsewhere: float) -> float:
    density = math.exp(-((yaw / across) ** 2 + (pitch / up) ** 2) / 2) / (math.tau * across * up)
    return density / (density + 1 / elsewhere)
