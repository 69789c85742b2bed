"""The probability that a look rests on a face or a lens.

Bayes' rule weighs the density of the ray's miss, if it does, against an even density for a look
at anything else. On real people a ray errs less sideways than up and down.
"""

import math

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import frame_along
from gaze_ros.core.samples import GazeRay
from gaze_ros.intent.engagement import Glimpse

FACE_RADIUS = 0.07

# Standard deviations, as shares of the cone, and the steradians over which other looks spread.
_ACROSS_SIGMAS, _UP_SIGMAS, _ELSEWHERE_SR = 0.45, 0.7, 0.6
# A vague ray must not turn looks past the robot into looks at it.
_LEAST_SIGMA, _MOST_SIGMA_ACROSS, _MOST_SIGMA_UP = map(math.radians, (3, 11, 7))
# Looks down, as at a phone, are common and are read too small, so the window sits a little high.
_WINDOW_RISE = math.radians(2.2)
# A head follows the eyes, and its pitch does not share their bias. It counts only this far.
_HEAD_SHARE, _MOST_HEAD_MISS = 0.18, math.radians(20)

# The same for one picture, set on real people who look at a lens or just beside it.
_LENS_ACROSS, _PER_HEAD_YAW, _LENS_UP = math.radians(2.2), 0.18, math.radians(6)
_LENS_READS_UP, _BESIDE_LENS_SR = math.radians(1.5), 0.1


def glimpse_of(ray: GazeRay, face: Array, radius: float, facing: Array | None = None) -> Glimpse:
    """For a round target, in a frame whose z axis points up. `facing` is the head's direction."""
    towards = face - ray.origin
    if not ray.valid or (distance := float(np.linalg.norm(towards))) < 1e-3:
        return Glimpse(ray.id, ray.origin, None)
    view = frame_along(towards, (towards[1], -towards[0], 0))
    aside, down = _miss(ray.direction @ view)
    head_down = 0.0 if facing is None else _miss(facing @ view)[1]
    shift = _WINDOW_RISE + _HEAD_SHARE * min(max(head_down, -_MOST_HEAD_MISS), _MOST_HEAD_MISS)
    sigma = max(ray.sigma, _LEAST_SIGMA)
    extent = math.atan(radius / distance) / 2  # The deviation of an even disc.
    across = math.hypot(_ACROSS_SIGMAS * min(sigma, _MOST_SIGMA_ACROSS), extent)
    up = math.hypot(_UP_SIGMAS * min(sigma, _MOST_SIGMA_UP), extent)
    contact = _probability(aside, down + shift, across, up, _ELSEWHERE_SR)
    return Glimpse(ray.id, ray.origin, contact, (aside, down))


def contact_with_lens(angles: Array, head_yaw: float) -> float:
    """For a network's (yaw, pitch). How deep the eyes lie, which varies, tells on a turned head."""
    across = math.hypot(_LENS_ACROSS, _PER_HEAD_YAW * head_yaw)
    return _probability(angles[0], angles[1] - _LENS_READS_UP, across, _LENS_UP, _BESIDE_LENS_SR)


def _miss(direction: Array) -> tuple[float, float]:
    x, y, z = direction.tolist()
    return math.atan2(x, z), math.atan2(y, z)


def _probability(yaw: float, pitch: float, across: float, up: float, elsewhere: float) -> float:
    density = math.exp(-((yaw / across) ** 2 + (pitch / up) ** 2) / 2) / (math.tau * across * up)
    return density / (density + 1 / elsewhere)
