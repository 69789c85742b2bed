"""A headset model's errors."""

from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import angle_between
from gaze_ros.networks.weights import Cone
from gaze_ros.networks.xr_designs import CompactDesign
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.motion import WINDOW, Motion
from gaze_ros.xr.replay import estimate_all
from gaze_ros.xr.window import Windows

_COVERAGE = 0.68


@dataclass(frozen=True, eq=False)
class Scores:
    """One row for each window."""

    newest: Array
    """The error that a live user gets."""
    all_frames: Array
    """The paper's: the mean over the window, which sees the future of all but its last frame."""
    sigmas: Array
    directions: Array

    def cone(self) -> Cone:
        """What makes sigmas that came from a scale of 1 hold 68% of these errors."""
        return Cone(scale=round(float(np.quantile(self.newest / self.sigmas, _COVERAGE)), 4))


def score(model: XRModel, motion: Motion, rest_pitch: float, frames: Array) -> Scores:
    """For the windows that end at these frames. A causal network has no all-frames error."""
    parts = []
    for windows, estimates in estimate_all(model, motion, rest_pitch, frames):
        errors = angle_between(
            estimates.directions, windows.gaze[:, -estimates.directions.shape[1] :]
        )
        whole = errors.mean(axis=1) + (np.nan if isinstance(model.design, CompactDesign) else 0)
        parts.append((errors[:, -1], whole, estimates.sigmas, estimates.directions[:, -1]))
    return Scores(*map(np.concatenate, zip(*parts, strict=True)))


def score_head(motion: Motion, aim: Array, frames: Array) -> Scores:
    """The same for a fixed direction along the head's axes."""
    aims = motion.head_rotation @ aim
    errors = angle_between(aims, motion.gaze)
    whole = errors[frames[:, None] - np.arange(WINDOW)].mean(axis=1)
    return Scores(errors[frames], whole, np.ones(len(frames)), aims[frames])


def whole_windows(motion: Motion, stride: int) -> Array:
    """The last frames of windows that cross no break and have the true gaze throughout."""
    frames = np.arange(WINDOW - 1, len(motion.stamps), stride)
    unknown = np.r_[0, np.isnan(motion.gaze + motion.head_position).any(axis=1).cumsum()]
    whole = Windows(motion, 0).starts[frames] <= frames - WINDOW + 1
    frames = frames[whole & (unknown[frames + 1] == unknown[frames + 1 - WINDOW])]
    if not len(frames):
        raise InputError("no half second has a head pose and a true gaze: give longer recordings")
    return frames
