import os
import shutil

import numpy as np
import pytest
import torch

from gaze_ros.core.errors import InputError
from gaze_ros.networks.hoigaze import load_published
from gaze_ros.networks.temporal_layers import GraphLayer
from gaze_ros.networks.torch_runner import eager
from gaze_ros.networks.torch_weights import network_of
from gaze_ros.networks.weights import Weights
from gaze_ros.networks.xr_designs import XRDesign, input_shape
from gaze_ros.xr.model import XRModel

INPUTS = ("wrists", "head_pos", "head_dir", "hand_joints", "nearest_object")


@pytest.mark.parametrize("kind", ["real", "random"])
@pytest.mark.parametrize("folder", ["hot3d/user1", "adt"])
def test_published_checkpoints_give_their_authors_outputs(shared, folder, kind):
    golden = np.load(shared / f"data/xr/golden/{folder.replace('/', '_')}_{kind}.npz")
    model = load_published(shared / "data/xr/checkpoints" / folder)
    gaze, probabilities = model(**{name: torch.tensor(golden[name]) for name in INPUTS})
    assert gaze.numpy() == pytest.approx(golden["gaze"], abs=1e-4)
    assert probabilities.numpy() == pytest.approx(golden["probs"], abs=1e-4)


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="lacks"):
        load_published(tmp_path)
    torch.save({"state_dict": Trap()}, first := tmp_path / "attended_hand_recognition_model.pt")
    shutil.copy(first, tmp_path / "gaze_estimation_model_best.pt")
    with pytest.raises(InputError, match="would run code"):
        load_published(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_the_graph_layer_is_its_equation():
    layer, x = GraphLayer(3, 8, 5, 15), torch.randn(2, 3, 5, 15)
    weights = layer.spatial_graph_weights, layer.temporal_graph_weights, layer.feature_weights
    expected = torch.einsum("ncut,vu,ts,cd->ndvs", x, *weights) + layer.bias
    assert torch.allclose(layer(x), expected, atol=1e-4)


@pytest.mark.parametrize("count", [1, 5])
def test_the_bundled_graph_is_its_tensors(count):
    weights = Weights.load("hoigaze", XRDesign)
    batch = np.random.default_rng(0).random((count, *input_shape(weights.design)), np.float32)
    assert XRModel.load().run(batch) == pytest.approx(eager(network_of(weights))(batch), abs=1e-3)
