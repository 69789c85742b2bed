import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import CAMERA, looking

from gaze_ros import GazeTracker
from gaze_ros.core.errors import DeviceError, InputError
from gaze_ros.networks.designs import PRESETS, PanAPDesign
from gaze_ros.networks.panap import SelfAttention
from gaze_ros.networks.runtime import Runner, choose_device
from gaze_ros.networks.torch_runner import HalfRunner, eager
from gaze_ros.networks.torch_weights import build, network_of, weights_of
from gaze_ros.networks.weights import BUNDLED, Weights
from gaze_ros.vision.estimator import GazeEstimator
from gaze_ros.vision.landmarks import NAMES
from gaze_ros.vision.normalisation import View


def patches(studio, crop):
    poses = [looking((x, 0.2, 0), who=k) for k, x in enumerate((-0.4, 0, 0.3))]
    points = [CAMERA.project([pose.points()[name] for name in NAMES]) for pose in poses]
    views = [View.of(CAMERA, landmarks, crop) for landmarks in points]
    return [view.cut(studio.frame(pose).rgb) for view, pose in zip(views, poses, strict=True)]


def test_the_paper_preset_has_every_size_that_the_paper_states():
    network, seen = build(PRESETS["paper"]).eval(), []

    def note(_module, _inputs, output):
        seen.append(tuple(output.shape[1:]))

    for module in (network.pyramid, network.smooth_and_pool, *network.branches, network.dilated):
        module.register_forward_hook(note)
    network(torch.rand(1, 3, 224, 224))
    two_branches = [(2 * 128, side, side) for side in (28, 14, 14, 7, 7)]
    assert seen == [(128, 56, 56), (128, 28, 28), *two_branches, (128, 4, 4)]
    assert network.regressor[0].in_features == 2048


def test_attention_is_torchs_own_and_the_branches_do_not_mix():
    torch.manual_seed(0)
    ours, features = SelfAttention(8, heads=2).eval(), torch.randn(1, 16, 3, 4)
    reference = torch.nn.MultiheadAttention(8, 2, batch_first=True)

    def by_role(weights):
        return weights[:24].reshape(2, 3, 4, -1).transpose(0, 1).reshape(24, -1).squeeze(1)

    reference.in_proj_weight.data = by_role(ours.queries_keys_values.weight.data)
    reference.in_proj_bias.data = by_role(ours.queries_keys_values.bias.data)
    reference.out_proj.weight.data = ours.merge.weight.data[:8, :, 0, 0]
    reference.out_proj.bias.data = ours.merge.bias.data[:8]
    tokens = features[:, :8].flatten(2).transpose(1, 2)
    expected = tokens + reference(tokens, tokens, tokens)[0]
    primary = ours(features)[:, :8].flatten(2).transpose(1, 2)
    assert_allclose(primary.detach(), expected.detach(), atol=1e-4)


@pytest.mark.parametrize("name", ["compact", "landmarks"])
def test_the_bundled_graph_agrees_with_its_tensors_alone_and_in_a_batch(studio, name):
    weights = Weights.load(name)
    batch, run = patches(studio, weights.design.crop), Runner(weights, device="cpu")
    expected = eager(network_of(weights))(np.array(batch, np.float32)[:, None])
    assert_allclose(run(batch), expected, atol=1e-3)
    assert_allclose(run(batch[1:2]), expected[1:2], atol=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu(studio):
    weights = Weights.load("compact")
    batch = patches(studio, weights.design.crop)
    on_gpu, on_cpu = (Runner(weights, device=device)(batch)[:, :2] for device in ("cuda", "cpu"))
    assert_allclose(on_gpu, on_cpu, atol=np.radians(0.2))


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_without_a_gpu_auto_is_the_cpu_and_cuda_is_an_error():
    assert choose_device("auto") == "cpu"
    with pytest.raises(DeviceError, match="no GPU"):
        choose_device("cuda")


def test_mirroring_flips_only_yaw_and_swaps_the_eyes(studio):
    weights = Weights.load("compact")
    patch = patches(studio, weights.design.crop)[0]
    plain, mirrored = Runner(weights)([patch, patch[:, ::-1]])
    assert abs(plain[0]) > 0.2
    assert_allclose(mirrored, plain[[0, 1, 2, 3, 4, 6, 5]] * [-1, 1, -1, 1, 1, 1, 1], atol=1e-3)


@pytest.mark.parametrize(
    "change", [{"heads": 2}, {"heads": 8}, {"attention": False}, {"dilation": False}]
)
def test_each_ablation_survives_its_file(tmp_path, change):
    design = replace(PRESETS["compact"], **change)
    network = build(design).eval()
    weights_of(network, {}).save(tmp_path / "model.safetensors")
    loaded = Weights.load(tmp_path / "model.safetensors")
    patch = np.random.default_rng(0).integers(0, 255, (64, 128), np.uint8)
    assert loaded.design == design
    expected = network(torch.tensor(patch)[None, None].float()).detach()
    assert_allclose(Runner(loaded)([patch]), expected, atol=1e-4)


def test_bad_weights_are_refused(tmp_path):
    whole = BUNDLED / "compact.safetensors"
    (tmp_path / "cut").write_bytes(whole.read_bytes()[:50_000])
    with safe_open(whole, "numpy") as file:
        description = json.loads(file.metadata()["gaze_ros"]) | {"version": 2}
    save_file(load_file(whole), tmp_path / "newer", {"gaze_ros": json.dumps(description)})
    save_file({"weight": np.zeros(3)}, tmp_path / "foreign")
    for model, cause in {
        "paper": "gaze-ros train DATA --preset paper",
        "landmarks": "holds a landmarks network",
        tmp_path / "cut": "not a whole",
        tmp_path / "foreign": "not a whole",
        tmp_path / "newer": "newer",
        tmp_path / "absent": "does not exist",
    }.items():
        with pytest.raises(InputError, match=cause):
            Weights.load(model, PanAPDesign)


def test_tracking_loads_no_telemetry_torch_or_ros():
    code = (
        "import sys, gaze_ros as g; g.GazeTracker(g.Camera.from_field(9, 9), device='cpu');"
        "print([m for m in sys.modules if 'telemetry' in m or m in ('torch', 'rclpy')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("faces", [1, 3, 19])
def test_half_precision_agrees_with_the_cpu_graph(studio, faces):
    """On CUDA where there is one. Otherwise all but the pinning and the capture still runs."""
    estimator, rgb = GazeEstimator(device="cpu"), studio.frame(looking((0.3, 0.2, 0))).rgb
    (ray,) = GazeTracker(CAMERA, device="cpu").process(rgb, 0.0)
    jitter = np.random.default_rng(0).normal(0, 1, (faces, 7, 2))
    estimates, crop = (
        estimator(CAMERA, rgb, ray.face.landmarks + jitter),
        estimator.weights.design.crop,
    )
    half = HalfRunner(network_of(estimator.weights), crop.shape, choose_device("auto"))
    rows = half(np.array([crop.planes(estimate.view.cut(rgb)) for estimate in estimates]))
    assert np.degrees(rows[:, :2] - [estimate.angles for estimate in estimates]) == pytest.approx(
        0, abs=0.14
    )
