"""How a model errs on real people, in a few numbers a person. They travel with its weights."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array


@dataclass(frozen=True)
class PersonErrors:
    """One person at one distance. Pairs are (yaw, pitch) in the view of the face, in radians.

    error = bias + slopes @ (gaze yaw, gaze pitch, head yaw) + residual + jitter
    """

    bias: Array
    slopes: Array
    residual: Array
    """The deviation of what is left. It depends on the direction, and stays while that does."""
    jitter: Array
    """The deviation from frame to frame."""
    sigma: float
    """The model's mean cone."""

    def as_json(self) -> dict[str, Any]:
        """Plain, rounded numbers."""
        return {name: np.round(value, 4).tolist() for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> PersonErrors:
        """The inverse of `as_json`."""
        arrays = (np.array(entry[name]) for name in ("bias", "slopes", "residual", "jitter"))
        bias, slopes, residual, jitter = arrays
        return cls(bias, slopes, residual, jitter, float(entry["sigma"]))
