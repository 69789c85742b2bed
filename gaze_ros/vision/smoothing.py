"""Steadying a fixation without smearing a jump of the gaze."""

import math

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import unit

# From frame to frame a ray scatters far less than its cone, most of which is a steady bias.
_JUMP_IN_SIGMAS = 0.7
_SURE_JUMP = math.radians(7)


class FixationFilter:
    """An exponential mean in time, which lets go as a sample departs from it."""

    def __init__(self, time_constant: float) -> None:
        self._time_constant = time_constant
        self._last: tuple[float, Array] | None = None

    def reset(self) -> None:
        """Start afresh with the next sample."""
        self._last = None

    def update(self, stamp: float, direction: Array, sigma: float) -> Array:
        """The steadied direction."""
        if self._last is not None and self._time_constant > 0:
            then, mean = self._last
            departure = math.dist(direction, mean) / min(_JUMP_IN_SIGMAS * sigma, _SURE_JUMP)
            memory = math.exp((then - stamp) / self._time_constant) * max(1 - departure**4, 0)
            direction = unit(direction + memory * (mean - direction))
        self._last = stamp, direction.copy()
        return direction
