"""Running a weight file: OpenVINO on a CPU, torch on CUDA."""

import ctypes
import importlib.util
from collections.abc import Callable, Sequence
from functools import cache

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


def on_cpu(
    graph: bytes, shape: tuple[int, ...], threads: int = 1, chunk: int = 1
) -> Callable[[Array], Array]:
    """A function from a batch of inputs of this shape to the graph's output.

    Fixed shapes run faster, so a batch goes through in `chunk`s, and its rest one by one.
    """

    @cache
    def compiled(count: int) -> OpenVinoGraph:
        return OpenVinoGraph(graph, threads=threads, shape=(count, *shape))

    def run(batch: Array) -> Array:
        whole = len(batch) - len(batch) % chunk
        parts = [compiled(chunk).in_place(batch[k : k + chunk]) for k in range(0, whole, chunk)]
        parts += [compiled(1).in_place(one[None]) for one in batch[whole:]]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    compiled(1)  # Now, and not in the middle of a stream.
    return run


class Runner:
    """Runs the patches of one frame as one batch."""

    def __init__(self, weights: Weights, *, device: str = "auto", threads: int = 1) -> None:
        self.device = choose_device(device)
        self._crop = weights.design.crop
        self._run: Callable[[Array], Array]
        if self.device == "cuda":
            from gaze_ros.networks.torch_runner import HalfRunner
            from gaze_ros.networks.torch_weights import network_of

            self._run = HalfRunner(network_of(weights), self._crop.shape, self.device)
        else:
            self._run = on_cpu(weights.graph, self._crop.shape, threads)

    def __call__(self, patches: Sequence[Picture]) -> Array:
        """One row of outputs for each patch."""
        if not patches:
            return np.empty((0, 0))
        batch = np.array([self._crop.planes(patch) for patch in patches])
        return self._run(batch).astype(float)
