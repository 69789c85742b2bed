"""Slow, smooth timing along a path of joint positions."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array

_STEP_S, _SHORTEST_S = 0.05, 0.5
_PATH_SAMPLES = 33
_WAYPOINT_STEP = 0.025  # 2 cm at full reach: less than a finger is wide.


@dataclass(frozen=True, eq=False)
class Trajectory:
    """One row a point. It starts and ends at rest."""

    times: Array
    positions: Array
    velocities: Array

    @property
    def duration(self) -> float:
        """In seconds."""
        return float(self.times[-1])

    def waypoints(self) -> Array:
        """Its ends, and enough points between that no joint turns far from one to the next."""
        travelled = np.append(0, np.abs(np.diff(self.positions, axis=0)).max(axis=1).cumsum())
        marks = np.linspace(0, travelled[-1], math.ceil(travelled[-1] / _WAYPOINT_STEP) + 1)
        return np.column_stack([np.interp(marks, travelled, joint) for joint in self.positions.T])

    @classmethod
    def along(cls, path: Array, speeds: Array, accelerations: Array, least_s: float) -> Trajectory:
        """The quickest minimum-jerk timing of evenly spaced waypoints within these limits."""
        # A polynomial through the waypoints has no corners for the arm to feel.
        shares = np.linspace(0, 1, len(path))
        curve = np.polynomial.polynomial.polyfit(shares, path, min(len(path) - 1, 7))

        def sample(count: int) -> tuple[Array, Array, Array]:
            time = np.linspace(0, 1, count)
            share, rate = time**3 * (10 - 15 * time + 6 * time**2), 30 * (time * (1 - time)) ** 2
            positions = np.polynomial.polynomial.polyval(share, curve).T
            slopes = np.polynomial.polynomial.polyval(
                share, np.polynomial.polynomial.polyder(curve)
            )
            return time, positions, (slopes * rate).T

        time, _, rates = sample(_PATH_SAMPLES)
        for_speed = np.abs(rates / speeds).max()
        for_acceleration = math.sqrt(np.abs(np.gradient(rates, time, axis=0) / accelerations).max())
        duration = max(for_speed, 1.02 * for_acceleration, least_s, _SHORTEST_S)
        time, positions, rates = sample(math.ceil(duration / _STEP_S) + 1)
        return cls(time * duration, positions, rates / duration)
