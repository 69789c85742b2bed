"""The paper's Table 3: EHTask learns activities from true gaze, and is tested on estimated gaze."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from gaze_ros.core.arrays import Array
from gaze_ros.networks.torch_runner import eager
from gaze_ros.networks.xr_baselines import EHTask
from gaze_ros.training.stream import Stream
from gaze_ros.training.trainer import train
from gaze_ros.training.xr import losses
from gaze_ros.training.xr.methods import EHTASK
from gaze_ros.xr.motion import Recording

FRAMES, _STRIDE = 300, 30


def _clips(gaze: Array) -> Array:
    """Ten seconds, from each second on. A frame without gaze repeats the last."""
    known = np.isfinite(gaze).all(axis=1)
    gaze = np.nan_to_num(gaze[np.maximum.accumulate(np.arange(len(gaze)) * known)])
    starts = np.arange(0, len(gaze) - FRAMES + 1, _STRIDE)
    return gaze[starts[:, None] + np.arange(FRAMES)].astype(np.float32)


class ActivityRecogniser:
    """Trained as it is made."""

    def __init__(
        self, recordings: Sequence[Recording], folder: Path, seed: int, epochs: float | None
    ) -> None:
        self._names = sorted({recording.activity for recording in recordings})
        examples = [
            {"gaze": clip, "label": np.array(self._names.index(recording.activity))}
            for recording in recordings
            for clip in _clips(recording.motion.gaze)
        ]
        torch.manual_seed(seed)
        network = EHTask(len(self._names))
        train(
            losses.Loss(network, losses.activity),
            Stream([examples], [1], lambda example, _: example, seed),
            EHTASK.recipe(len(examples), seed, epochs),
            checkpoint=folder / "ehtask.checkpoint",
            identity={"data": zlib.crc32(b"".join(e["gaze"].tobytes() for e in examples))},
        )
        self._run = eager(network.eval())

    def hits(self, recording: Recording, gaze: Array) -> list[bool]:
        """Whether each clip of this gaze is given its recording's activity."""
        clips = _clips(gaze)
        guesses = self._run(clips).argmax(axis=1) if len(clips) else []
        return [self._names[guess] == recording.activity for guess in guesses]
