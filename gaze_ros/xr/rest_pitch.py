"""Fitting the pitch between a headset's forward axis and its wearer's resting gaze."""

import math
from collections.abc import Sequence

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import unit

_LEAST_LOOKS, _FURTHEST_ASIDE = 3, math.radians(35)


def pitches_below(head_rotation: Array, sight: Array) -> Array:
    """How far each line of sight is below the head's forward axis; NaN if it is far aside."""
    ahead, left, up = np.einsum("fi,fij->jf", unit(sight), head_rotation)
    return np.where(np.abs(np.arcsin(left)) < _FURTHEST_ASIDE, np.arctan2(-up, ahead), np.nan)


def fit_rest_pitch(looks: Sequence[Array]) -> tuple[float, float]:
    """The pitch, from each look's `pitches_below`; and a look's mean miss of the others' fit."""
    each = np.array([np.nanmedian(look) for look in looks if np.isfinite(look).any()])
    if len(each) < _LEAST_LOOKS:
        raise InputError(
            f"the head faced only {len(each)} of the spots: check their positions, `world` and "
            "`forward`"
        )
    misses = [abs(one - np.median(np.delete(each, k))) for k, one in enumerate(each)]
    return float(np.median(each)), float(np.mean(misses))
