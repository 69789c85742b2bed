"""The rays of a whole recording, in batches, and each from the past alone."""

from collections.abc import Iterator

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.networks.xr_designs import CompactDesign
from gaze_ros.xr.model import Estimates, XRModel
from gaze_ros.xr.motion import Motion
from gaze_ros.xr.window import Windows

_BATCH = 512


def estimate_all(
    model: XRModel, motion: Motion, rest_pitch: float, frames: Array | None = None
) -> Iterator[tuple[Motion, Estimates]]:
    """The windows that end at these frames, or at all, with their estimates: NaN without a head."""
    if isinstance(model.design, CompactDesign):
        motion = motion.with_hand_centres()
    cut, frames = (
        Windows(motion, rest_pitch),
        np.arange(len(motion.stamps)) if frames is None else frames,
    )
    for start in range(0, len(frames), _BATCH):
        windows = cut(frames[start : start + _BATCH])
        estimates = model(windows, rest_pitch)
        estimates.directions[np.isnan(windows.head_position[:, -1]).any(axis=1)] = np.nan
        yield windows, estimates
