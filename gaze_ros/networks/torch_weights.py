"""Between torch modules and weight files."""

import copy
import io
import warnings
from typing import Any

import torch
from torch import nn

from gaze_ros.networks.compact_xr import CompactXR
from gaze_ros.networks.designs import Design, LandmarkDesign, PanAPDesign
from gaze_ros.networks.hoigaze import HOIGaze
from gaze_ros.networks.landmark_net import LandmarkNet
from gaze_ros.networks.panap import PanAP
from gaze_ros.networks.weights import Weights
from gaze_ros.networks.xr_baselines import DGaze, FixationNet, Pose2Gaze
from gaze_ros.networks.xr_designs import CompactDesign, PaperDesign, XRDesign, input_shape

_BY_KIND: dict[type, Any] = {
    PanAPDesign: PanAP,
    LandmarkDesign: LandmarkNet,
    CompactDesign: CompactXR,
}
_BY_NAME = {"hoigaze": HOIGaze, "dgaze": DGaze, "fixationnet": FixationNet, "pose2gaze": Pose2Gaze}


def build(design: Design | XRDesign) -> nn.Module:
    """An untrained network."""
    kind: Any = (
        _BY_NAME[design.network] if isinstance(design, PaperDesign) else _BY_KIND[type(design)]
    )
    return kind(design)


def network_of(weights: Weights) -> nn.Module:
    """The trained network, ready to predict."""
    network = build(weights.design)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.tensors.items()})
    return network.eval()


def weights_of(network: Any, training: dict[str, Any]) -> Weights:
    """A network's tensors and its exported graph, with a record of how it was trained."""
    network, design, graph = copy.deepcopy(network).cpu().eval(), network.design, io.BytesIO()
    shape = input_shape(design) if isinstance(design, XRDesign) else design.crop.shape
    with warnings.catch_warnings():
        # The tracing exporter needs no further library, and warns of the sizes that it freezes.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (torch.zeros(1, *shape),),
            graph,  # type: ignore[arg-type]
            input_names=["inputs"],
            dynamic_axes={"inputs": {0: "batch"}},
            opset_version=17,
            dynamo=False,
        )
    tensors = {name: tensor.contiguous().numpy() for name, tensor in network.state_dict().items()}
    return Weights(design, tensors, graph.getvalue(), training=training)
