"""Running a weight file with torch."""

from collections.abc import Callable

import torch

from gaze_ros.core.arrays import Array
from gaze_ros.networks.torch_weights import network_of
from gaze_ros.networks.weights import Weights


class TorchRunner:
    """Float32 inference on one torch device."""

    def __init__(self, weights: Weights, device: str) -> None:
        self._device = device
        self._network = network_of(weights).to(device)

    def __call__(self, batch: Array) -> Array:
        """The outputs for a float32 batch (n, c, h, w)."""
        with torch.inference_mode():
            return self._network(torch.from_numpy(batch).to(self._device)).cpu().numpy()


def eager(network: torch.nn.Module, device: str = "cpu") -> Callable[[Array], Array]:
    """A network as it is, as a function between float32 arrays."""

    @torch.inference_mode()
    def run(batch: Array) -> Array:
        return network(torch.from_numpy(batch).to(device)).cpu().numpy()

    return run
