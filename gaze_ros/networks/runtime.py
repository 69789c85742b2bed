"""Running a weight file: OpenVINO on a CPU, torch on CUDA."""

import ctypes
import importlib.util
from collections.abc import Callable, Sequence

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.errors import DeviceError, InputError, require
from gaze_ros.networks.openvino_graph import OpenVinoGraph
from gaze_ros.networks.weights import Weights

DEVICES = ("auto", "cpu", "cuda")


def choose_device(device: str) -> str:
    """Resolve `auto`, and refuse `cuda` where there is none."""
    if device not in DEVICES:
        raise InputError(f"the device is {device!r}: use one of {list(DEVICES)}")
    if device == "cpu" or (device == "auto" and not _may_have_cuda()):
        return "cpu"
    if require("torch", "torch").cuda.is_available():
        return "cuda"
    if device == "cuda":
        raise DeviceError(
            "CUDA was asked for, but torch finds no GPU: install the NVIDIA driver and a CUDA "
            "build of torch, or use the device `cpu`"
        )
    return "cpu"


def _may_have_cuda() -> bool:
    """Checked without importing torch, which takes seconds and hundreds of megabytes."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return importlib.util.find_spec("torch") is not None


class Runner:
    """Runs the patches of one frame as one batch."""

    def __init__(self, weights: Weights, *, device: str = "auto", threads: int = 1) -> None:
        self.device = choose_device(device)
        self._crop = weights.design.crop
        self._run: Callable[[Array], Array]
        if self.device == "cuda":
            from gaze_ros.networks.torch_runner import TorchRunner

            self._run = TorchRunner(weights, self.device)
        else:
            # One face is the usual case, and a fixed shape runs faster. Any other count shares a
            # graph, so that nothing is compiled in the middle of a stream.
            one = OpenVinoGraph(weights.graph, threads=threads, shape=(1, *self._crop.shape))
            many = OpenVinoGraph(weights.graph, threads=threads)
            self._run = lambda batch: (one if len(batch) == 1 else many)(batch)[0]

    def __call__(self, patches: Sequence[Picture]) -> Array:
        """One row of outputs for each patch."""
        if not patches:
            return np.empty((0, 0))
        batch = np.array([self._crop.planes(patch) for patch in patches], np.float32)
        return self._run(batch).astype(float)
