"""The rays of a whole recording, in batches, and each from the past alone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.networks.xr_designs import CompactDesign
from gaze_ros.xr.model import Estimates, XRModel
from gaze_ros.xr.motion import STREAMS, Z_UP_FROM_Y_UP, Motion, Recording, with_room_for
from gaze_ros.xr.window import Windows

_BATCH = 512
_PAST_FRAMES = 512  # A window, at up to 1 kHz.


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


def estimate_in_parts(
    model: XRModel, parts: Iterable[Recording], rest_pitch: float
) -> Iterator[tuple[Array, Array, Array]]:
    """Each part's stamps, its directions in its file's own world, and its sigmas."""
    names, past = ("stamps", *STREAMS), None
    for part in parts:
        motion, count = part.motion, len(part.motion.stamps)
        if past:
            room = max(past.objects.shape[1], motion.objects.shape[1])
            past, motion = (
                replace(m, objects=with_room_for(m.objects, room)) for m in (past, motion)
            )
            pairs = {n: (getattr(past, n)[-_PAST_FRAMES:], getattr(motion, n)) for n in names}
            motion = Motion(**{name: np.concatenate(pair) for name, pair in pairs.items()})
        frames, past = np.arange(len(motion.stamps))[-count:], motion
        batches = [estimates for _, estimates in estimate_all(model, motion, rest_pitch, frames)]
        directions = np.concatenate([batch.directions[:, -1] for batch in batches])
        directions = directions @ Z_UP_FROM_Y_UP if part.y_up else directions
        yield part.motion.stamps, directions, np.concatenate([batch.sigmas for batch in batches])
