"""Fitting a profile from a few looks at known spots."""

import math
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import angle_between, direction_from_angles
from gaze_ros.core.profile import GAIN_RANGE, LARGEST_OFFSET_DEG, Profile

LEAST_LOOKS = 5
_LEAST_KEPT = 4
# A ridge that pulls each gain to 1, so that spots close together fit an offset alone.
_GAIN_PRIOR = math.radians(14) ** 2
_STRAY_IN_MEDIANS, _LEAST_STRAY = 3.0, math.radians(8)
_WORST_HELD_OUT = math.radians(10)
# What calibration leaves of the cone on real people, once their heads turn: see docs/results.md.
_CONE_LEFT = 0.72


@dataclass(frozen=True)
class Looks:
    """One row a look, as (yaw, pitch) in the view of the face."""

    measured: Array
    true: Array
    sigma: Array

    def errors(self, profile: Profile | None = None) -> Array:
        """The angle by which each look is missed."""
        measured = profile.correct(self.measured) if profile else self.measured
        return angle_between(direction_from_angles(measured), direction_from_angles(self.true))

    def subset(self, chosen: Array) -> "Looks":
        """Some of the looks."""
        return Looks(self.measured[chosen], self.true[chosen], self.sigma[chosen])


@dataclass(frozen=True)
class Calibration:
    """A fitted profile and how good it is."""

    profile: Profile
    kept: Array
    """Which looks were used. The others went elsewhere."""
    held_out: float
    """The mean error of each kept look, under a profile fitted to the other kept ones."""


def fit_profile(looks: Looks, weights: str) -> Profile:
    """Least squares on every look, however few. `weights` is the model's fingerprint."""
    measured, true = (angles - angles.mean(axis=0) for angles in (looks.measured, looks.true))
    gain = ((measured * true).sum(0) + _GAIN_PRIOR) / ((measured**2).sum(0) + _GAIN_PRIOR)
    gain = np.clip(gain, *GAIN_RANGE)
    limit = math.radians(LARGEST_OFFSET_DEG - 0.001)
    offset = np.clip((looks.true - gain * looks.measured).mean(axis=0), -limit, limit)
    return Profile(weights, tuple(offset.tolist()), tuple(gain.tolist()))


def calibrate(looks: Looks, weights: str) -> Calibration:
    """Fit, after dropping up to a third of the looks that disagree with the rest."""
    count = len(looks.true)
    if count < LEAST_LOOKS:
        raise InputError(
            f"only {count} looks were usable, and {LEAST_LOOKS} are needed: "
            "stay in view, with open eyes, and hold each look"
        )
    kept = np.ones(count, bool)
    errors = _held_out_errors(looks, weights)
    while kept.sum() > max(_LEAST_KEPT, math.ceil(2 * count / 3)):
        # The worst look also spoils the others' errors, so it is judged against the rest alone.
        rest = kept.copy()
        rest[np.flatnonzero(kept)[errors.argmax()]] = False
        rest_errors = _held_out_errors(looks.subset(rest), weights)
        if errors.max() < max(_STRAY_IN_MEDIANS * np.median(rest_errors), _LEAST_STRAY):
            break
        kept, errors = rest, rest_errors
    good, held_out = looks.subset(kept), float(errors.mean())
    if held_out > _WORST_HELD_OUT:
        raise InputError(
            f"the looks miss the spots by {math.degrees(held_out):.0f}° even when corrected: "
            "check the spots' positions and their order, and try again"
        )
    fitted = fit_profile(good, weights)
    cone_scale = min(max(_CONE_LEFT, 1.2 * held_out / float(good.sigma.mean())), 2.0)
    return Calibration(Profile(weights, fitted.offset, fitted.gain, cone_scale), kept, held_out)


def _held_out_errors(looks: Looks, weights: str) -> Array:
    return np.concatenate(
        [
            looks.subset(one).errors(fit_profile(looks.subset(~one), weights))
            for one in np.eye(len(looks.true), dtype=bool)
        ]
    )
