"""Between torch modules and weight files."""

import copy
import io
import warnings
from typing import Any

import torch

from gaze_ros.networks.designs import Design, PanAPDesign
from gaze_ros.networks.landmark_net import LandmarkNet
from gaze_ros.networks.panap import PanAP
from gaze_ros.networks.weights import Weights

Network = PanAP | LandmarkNet


def build(design: Design) -> Network:
    """An untrained network."""
    return PanAP(design) if isinstance(design, PanAPDesign) else LandmarkNet(design)


def network_of(weights: Weights) -> Network:
    """The trained network, ready to predict."""
    network = build(weights.design)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.tensors.items()})
    return network.eval()


def weights_of(network: Network, training: dict[str, Any]) -> Weights:
    """A network's tensors and its exported graph, with a record of how it was trained."""
    network = copy.deepcopy(network).cpu().eval()
    example, graph = torch.zeros(1, *network.design.crop.shape), io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter needs no further library, and warns of the sizes that it freezes.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (example,),
            graph,  # type: ignore[arg-type]
            input_names=["patches"],
            dynamic_axes={"patches": {0: "faces"}},
            opset_version=17,
            dynamo=False,
        )
    tensors = {name: tensor.contiguous().numpy() for name, tensor in network.state_dict().items()}
    return Weights(network.design, tensors, graph.getvalue(), training=training)
