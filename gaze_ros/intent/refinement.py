"""Learning an operator's remaining bias from the picks that they confirm."""

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import frame_along, unit
from gaze_ros.core.samples import GazeRay

# As if this many earlier picks had shown no bias; and no pick counts for less than the least share.
_PRIOR_PICKS, _LEAST_SHARE = 2, 0.1


class Refinement:
    """An offset, up and sideways, in a frame whose z axis points up. It narrows no cone."""

    def __init__(self) -> None:
        self._offset, self._picks = np.zeros(2), 0

    def direction(self, ray: GazeRay) -> Array:
        """The corrected direction."""
        return unit(ray.direction + _across(ray) @ self._offset) if self._picks else ray.direction

    def learn(self, ray: GazeRay, target: Array) -> None:
        """`ray`, uncorrected, was meant for `target`."""
        miss = unit(target - ray.origin) @ _across(ray)
        if np.linalg.norm(miss - self._offset) < 2 * ray.sigma:
            self._picks += 1
            share = max(1 / (self._picks + _PRIOR_PICKS), _LEAST_SHARE)
            self._offset = self._offset + share * (miss - self._offset)


def _across(ray: GazeRay) -> Array:
    return frame_along(ray.direction, (0, 0, 1))[:, :2]
