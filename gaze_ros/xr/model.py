"""A headset network, between windows and directions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import require
from gaze_ros.networks.runtime import on_cpu
from gaze_ros.networks.weights import HEADSET_MODEL, Cone, Weights
from gaze_ros.networks.xr_designs import PaperDesign, XRDesign, input_shape
from gaze_ros.xr.encoding import encode
from gaze_ros.xr.motion import Motion

_PUBLISHED_CONE = Cone(scale=0, floor=math.radians(12))
_WIDER_FOR_EACH_LOSS = 0.15
_CHUNK = 64


@dataclass(frozen=True, eq=False)
class Estimates:
    """For n windows."""

    directions: Array
    """(n, frames, 3) in the world, the newest last. A causal network gives that one alone."""
    sigmas: Array
    right_logits: Array


@dataclass(frozen=True, eq=False)
class XRModel:
    """A design, its cone, and what runs it."""

    design: XRDesign
    cone: Cone
    run: Callable[[Array], Array]

    @classmethod
    def load(cls, model: str | Path = HEADSET_MODEL) -> "XRModel":
        """The bundled weights, a trained file, or a folder of the authors' checkpoints."""
        if model != HEADSET_MODEL and Path(model).expanduser().is_dir():
            require("torch", "torch").set_num_threads(1)
            from gaze_ros.networks.hoigaze import load_published
            from gaze_ros.networks.torch_runner import eager

            network = load_published(model).network
            return cls(network.design, _PUBLISHED_CONE, eager(network))
        weights = Weights.load(model, XRDesign)
        run = on_cpu(weights.graph, input_shape(weights.design), chunk=_CHUNK)
        return cls(weights.design, weights.cone, run)

    def __call__(self, windows: Motion, rest_pitch: float) -> Estimates:
        """`rest_pitch` is how far the wearer's resting gaze lies below the forward axis."""
        inputs, world_from_input = encode(self.design, windows, rest_pitch)
        rows = self.run(inputs)
        sigmas = self.cone.sigma(np.exp(rows[:, -1, 3]))
        if isinstance(self.design, PaperDesign):  # It has no sense of its own error.
            losses = np.isnan(windows.hands[:, -1, :, 0, 0]).sum(axis=1)
            losses += np.isnan(windows.objects[:, -1]).all(axis=(1, 2))
            sigmas = sigmas * (1 + _WIDER_FOR_EACH_LOSS * losses)
        return Estimates(rows[..., :3] @ world_from_input.swapaxes(1, 2), sigmas, rows[:, -1, 4])
