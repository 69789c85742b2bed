"""Batches of windows, as a network's inputs and labels."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from torch.utils.data import Dataset

from gaze_ros.core.arrays import Array
from gaze_ros.networks.xr_designs import CompactDesign, XRDesign
from gaze_ros.training.stream import shuffled
from gaze_ros.xr.encoding import attended_hand, encode
from gaze_ros.xr.motion import ARIA_REST_PITCH_DEG, WINDOW, Motion
from gaze_ros.xr.window import Windows

REST_PITCH = math.radians(ARIA_REST_PITCH_DEG)
_LOST_HAND, _NO_OBJECTS, _LOST_OBJECT, _JUST_STARTED = 0.15, 0.12, 0.08, 0.03


class WindowExamples(Dataset[Any]):
    """A batch depends on its indices and the seed alone, so resuming changes nothing."""

    def __init__(self, design: XRDesign, motion: Motion, frames: Array, seed: int) -> None:
        self._design, self._frames, self._seed = design, frames, seed
        self._cut = Windows(motion, REST_PITCH)

    def __getitems__(self, indices: Sequence[int]) -> dict[str, Array]:
        epochs, places = np.divmod(indices, count := len(self._frames))
        order = [shuffled(count, self._seed, e)[p] for e, p in zip(epochs, places, strict=True)]
        frames, rng = self._frames[order], np.random.default_rng([self._seed, indices[0]])
        if isinstance(self._design, CompactDesign):
            short = rng.random(len(frames)) < _JUST_STARTED
            first = frames - np.where(short, rng.integers(WINDOW, size=len(frames)), WINDOW - 1)
            return self.of(_degraded(self._cut(frames, first), rng))
        return self.of(self._cut(frames))

    def of(self, windows: Motion) -> dict[str, Array]:
        """Labels are in the input's frame."""
        inputs, world_from_input = encode(self._design, windows, REST_PITCH)
        gaze = (windows.gaze @ world_from_input).astype(np.float32)
        return {"inputs": inputs, "gaze": gaze, "right": attended_hand(windows)}


def _degraded(windows: Motion, rng: np.random.Generator) -> Motion:
    """As a real headset tracks: hands that are offset, jitter or are lost, and missing objects."""
    count, hands, objects = len(windows.stamps), windows.hands, windows.objects
    offset, jitter = rng.uniform(0, (0.06, 0.012), (count, 1, 1, 1, 1, 2)).transpose(
        5, 0, 1, 2, 3, 4
    )
    hands = (
        hands + offset * rng.normal(size=hands[:, :1].shape) + jitter * rng.normal(size=hands.shape)
    )
    objects = objects + rng.normal(0, 0.01, objects[:, :1].shape)
    start, end = np.sort(rng.integers(-3 * WINDOW, 4 * WINDOW, (2, count, 1, 2)), axis=0)
    frames, both = np.arange(WINDOW)[:, None], rng.random((count, 1, 1)) < 0.06
    lost = (start <= frames) & (frames < end) & (rng.random((count, 1, 2)) < 2 * _LOST_HAND)
    hands[lost | both] = np.nan
    unseen = rng.random(objects.shape[::2]) < _LOST_OBJECT
    objects.swapaxes(1, 2)[unseen | (rng.random((count, 1)) < _NO_OBJECTS)] = np.nan
    return replace(windows, hands=hands.astype("f4"), objects=objects.astype("f4"))
