"""The opening between the lids, and how it follows the gaze."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array

IRIS_REACH_MM = 10.45
"""From the eyeball's centre to the plane of the iris."""

PITCH_PIVOT_MM = 1.4
"""An eye looks up and down about a point this far in front of its centre."""

_CORNER_GAIN = 0.2


def _basis(along: Array) -> Array:
    centred = 2 * along - 1
    return (1 - centred**2)[:, None] * centred[:, None] ** np.arange(3)


@dataclass(frozen=True)
class Lids:
    """Two curves from the outer corner (t = 0) to the inner one (t = 1), seen from the front.

    Each stands (1 - s^2)(a + b s + c s^2) above the chord, with s = 2t - 1.
    """

    outer: Array
    inner: Array
    upper: Array
    lower: Array

    @classmethod
    def through(cls, outer: Array, inner: Array, upper: Array, lower: Array) -> Lids:
        """Fit the corners and three points (3, 2) of each lid."""

        def fit(points: Array) -> Array:
            along = (points[:, 0] - outer[0]) / (inner[0] - outer[0])
            height = points[:, 1] - outer[1] - along * (inner[1] - outer[1])
            return np.linalg.lstsq(_basis(along), height, rcond=None)[0]

        return cls(outer, inner, fit(upper), fit(lower))

    def points(self, curve: Array, along: ArrayLike) -> Array:
        """Points (n, 2) of `upper` or `lower`."""
        along = np.asarray(along, dtype=float)
        chord = self.outer + along[:, None] * (self.inner - self.outer)
        chord[:, 1] += _basis(along) @ curve
        return chord

    @property
    def opening(self) -> float:
        """The gap at the middle."""
        return float(self.upper[0] - self.lower[0])

    def following(self, optical_axis: Array, gains: Array, widen: Array, blink: float) -> Lids:
        """The lids of an eye that is turned along `optical_axis`, in head axes.

        The upper lid travels with the iris and the lower one part of the way: `gains` holds both
        shares. `widen` opens each further, in millimetres. `blink` shuts them, from 0 to 1.
        """
        sideways, rise = optical_axis[:2] * (IRIS_REACH_MM, IRIS_REACH_MM - PITCH_PIVOT_MM)
        lean = sideways * math.copysign(1, self.inner[0] - self.outer[0])
        corner_shift = np.array([0, _CORNER_GAIN * rise])
        upper_rise, lower_rise = (gains - 0.75 * _CORNER_GAIN) * rise
        upper = self.upper + np.array([upper_rise + widen[0], 0.16 * lean, 0])
        lower = self.lower + np.array([lower_rise - widen[1], -0.06 * lean, 0])
        # Looking down narrows the gap but never shuts it.
        upper[0] = max(upper[0], lower[0] + min(self.opening, 3.4))
        shut = lower + 0.12 * (upper - lower)
        return replace(
            self,
            outer=self.outer + corner_shift,
            inner=self.inner + corner_shift / 2,
            upper=upper + blink * (shut - upper),
            lower=lower + blink * (shut - lower),
        )
