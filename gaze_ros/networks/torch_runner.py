"""Running networks with torch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from gaze_ros.core.arrays import Array

_BATCHES, _WARM_UP_RUNS = (1, 2, 4, 8, 16), 3


def eager(network: nn.Module, device: str = "cpu") -> Callable[[Array], Array]:
    """A network as it is, as a function between float32 arrays."""

    @torch.inference_mode()
    def run(batch: Array) -> Array:
        return network(torch.from_numpy(batch).to(device)).cpu().numpy()

    return run


@dataclass(frozen=True)
class _Slot:
    """The buffers of one batch size, and what turns the one into the other."""

    staged: Tensor
    run: Callable[[], Tensor]


class HalfRunner:
    """Half precision. On CUDA, pixels go through pinned memory and one captured graph a batch size.

    Every size is captured at the start, so nothing is prepared in the middle of a stream.
    """

    def __init__(self, network: nn.Module, shape: tuple[int, ...], device: str) -> None:
        self._device, self._on_gpu = device, device == "cuda"
        self._network = network.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        with torch.inference_mode():
            self._slots = {count: self._slot((count, *shape)) for count in _BATCHES}

    @torch.inference_mode()
    def __call__(self, batch: Array) -> Array:
        """The outputs for pixels (n, c, h, w), from 0 to 255."""
        parts = []
        for start in range(0, len(batch), _BATCHES[-1]):
            part = batch[start : start + _BATCHES[-1]]
            slot = self._slots[next(count for count in _BATCHES if count >= len(part))]
            slot.staged.numpy()[: len(part)] = part
            parts.append(slot.run()[: len(part)].cpu().numpy())
        return np.concatenate(parts)

    def _slot(self, shape: tuple[int, ...]) -> _Slot:
        staged = torch.zeros(shape, dtype=torch.uint8, pin_memory=self._on_gpu)
        pixels = torch.zeros(shape, dtype=torch.uint8, device=self._device)

        def forward() -> Tensor:
            # Autocast keeps the sums and the softmax in float32. Its cache cannot be captured.
            with torch.autocast(self._device, torch.float16, cache_enabled=False):
                return self._network(pixels.float()).float()

        replay = _captured(forward) if self._on_gpu else forward

        def run() -> Tensor:
            pixels.copy_(staged, non_blocking=True)
            return replay()

        return _Slot(staged, run)


def _captured(forward: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """The same work as one CUDA graph. Libraries first choose their kernels, on a side stream."""
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(_WARM_UP_RUNS):
            forward()
    torch.cuda.current_stream().wait_stream(side)
    with torch.cuda.graph(graph):
        output = forward()

    def replay() -> Tensor:
        graph.replay()
        return output

    return replay
