from dataclasses import replace

import pytest
import torch
from support import read_csv

from gaze_ros.core.errors import InputError
from gaze_ros.networks.torch_weights import build
from gaze_ros.networks.xr_designs import input_shape
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.training.xr import losses
from gaze_ros.training.xr.folds import folds
from gaze_ros.training.xr.methods import METHODS, RECOGNISER


@pytest.mark.parametrize("name", METHODS)
def test_every_method_has_gradients(name):
    method = METHODS[name]
    network, gaze = (
        build(method.design),
        torch.nn.functional.normalize(torch.rand(4, 15, 3), dim=-1),
    )
    batch = {
        "inputs": torch.rand(4, *input_shape(method.design)),
        "gaze": gaze,
        "right": gaze[..., 0],
    }
    sum(method.objective(network, batch).values()).backward()
    assert {n.split(".")[0] for n, w in network.named_parameters() if w.grad is None} <= {
        "recogniser"
    }


def test_the_papers_sizes_loss_and_schedule():
    network = build(METHODS["paper"].design)
    sizes = [
        sum(w.numel() for w in part.parameters())
        for part in (network.recogniser, network.estimator)
    ]
    assert sizes == [139_456, 284_691]
    inputs, gaze = torch.zeros(1, 2, 47, 3), torch.tensor([[[1.0, 0, 0], [0, 1, 0]]])
    inputs[:, :, -2, 0] = 1
    loss = losses.eye_head_coordination(
        lambda _: torch.zeros(1, 2, 5), {"inputs": inputs, "gaze": gaze}
    )
    assert loss["gaze"].item() == pytest.approx((4 + 1) / 6)
    recipe = RECOGNISER.recipe(3200, seed=0)
    assert recipe.steps == 6000 and recipe.learning_rate_at(250) == pytest.approx(0.005 * 0.95**2)


def test_folds_keep_people_and_scenes_apart():
    one = simulated_recording(0, seconds=1)
    people = ("P0001", "P0003", "P0010", "P0015")
    recordings = [replace(one, person=p, scene=s) for p in people for s in ("room", "office")]
    users = folds(recordings, "cross-user")
    assert [{r.person for r in tests} for _, tests in users.values()] == [
        {"P0001", "P0003"},
        {"P0010"},
        {"P0015"},
    ]
    assert {r.scene for r in folds(recordings, "cross-scene")["room"][0]} == {"office"}
    with pytest.raises(InputError, match="--splits"):
        folds([one], "cross-scene")


def test_a_short_run_learns_and_resumes(cli, tmp_path):
    options = "--minutes", 15, "--stride", 2, "--epochs", 2, "--output", tmp_path / "w.safetensors"
    first = cli("xr", "train", "simulated", *options, "--json").json
    assert cli("xr", "train", "simulated", *options, "--json").json == first
    tested = "--minutes", 5, "--seed", 900, "--model", tmp_path / "w.safetensors", "--json"
    rows = cli("xr", "evaluate", "simulated", *tested).json
    assert rows[0]["newest_deg"] < 0.85 * rows[-1]["newest_deg"]


def test_one_command_writes_the_comparison(cli, tmp_path):
    methods = "head", "pitched-head", "dgaze", "fixationnet", "pose2gaze", "paper"
    options = "--minutes", 6, "--epochs", 1, "--output", tmp_path, "--json", "--methods", *methods
    rows = {row["method"]: row for row in cli("xr", "compare", "simulated", *options).json}
    assert (
        list(rows)
        == [*methods, "true-gaze"]
        == [r["method"] for r in read_csv(tmp_path / "table.csv")]
    )
    assert rows["pitched-head"]["newest_deg"] < rows["head"]["all_frames_deg"] / 2
    assert rows["head"]["p_against_paper"] < 0.01 and rows["paper"]["newest_deg"] < 25
    assert {"work", "meal", "activity"} <= rows["paper"].keys() and (
        tmp_path / "errors.png"
    ).exists()
    assert cli("xr", "compare", "simulated", "--output", tmp_path, "--methods", "x").refused(
        "dgaze"
    )
