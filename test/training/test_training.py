import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from support import CAMERA, looking

from gaze_ros.networks.weights import Weights
from gaze_ros.sim.snapshots import FRAMINGS
from gaze_ros.training import redirection, trainer
from gaze_ros.training.labelling import anchored
from gaze_ros.training.recipe import Recipe
from gaze_ros.training.rendering import render_set
from gaze_ros.training.stream import Stream
from gaze_ros.vision.estimator import GazeEstimator
from gaze_ros.vision.landmarks import NAMES
from gaze_ros.vision.normalisation import View


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("renders")
    render_set(folder, 20, FRAMINGS["large-face"], seed=901)
    return folder


def test_an_interrupted_run_resumes_to_the_very_same_weights(renders, tmp_path, cli, monkeypatch):
    def train(name, *more):
        output = tmp_path / f"{name}.safetensors"
        return cli("train", renders, "--output", output, "--steps", 6, "--batch", 4, *more)

    assert train("straight").status == 0
    rate_at, asked = Recipe.learning_rate_at, []

    def interrupt_once(recipe, step):
        asked.append(step)
        if asked == [0, 1, 2, 3]:
            raise KeyboardInterrupt
        return rate_at(recipe, step)

    monkeypatch.setattr(trainer, "_SAVE_EVERY_S", 0)
    monkeypatch.setattr(Recipe, "learning_rate_at", interrupt_once)
    assert train("resumed").status == 130 and not (tmp_path / "resumed.safetensors").exists()
    assert train("resumed", "--workers", 1).status == 0
    assert asked == [0, 1, 2, 3, 3, 4, 5]
    straight, resumed = (
        Weights.load(tmp_path / f"{n}.safetensors") for n in ("straight", "resumed")
    )
    assert straight.fingerprint == resumed.fingerprint
    assert train("resumed", "--seed", 1).refused("another seed")


def test_two_processes_take_the_step_that_one_takes(renders, tmp_path, cli):
    options = ["--start-from", "compact", "--optimiser", "adam", "--steps", "2", "--batch", "32"]
    assert cli("train", renders, "--output", tmp_path / "one.safetensors", *options).status == 0
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += ["--master-addr", "127.0.0.1", "--master-port", str(20000 + os.getpid() % 9999)]
    command = ["-m", "gaze_ros.cli", "train", renders, "--output", tmp_path / "two.safetensors"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*torchrun, *command, *options], check=True, timeout=300, env=environment)
    start, one, two = (
        Weights.load(model).tensors["regressor.0.weight"].ravel()
        for model in ("compact", tmp_path / "one.safetensors", tmp_path / "two.safetensors")
    )
    # Not equal, since each process normalises its half of the batch alone.
    assert np.corrcoef(one - start, two - start)[0, 1] > 0.3


class Line(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(24, 24)

    def forward(self, batch):
        return {"miss": (self.layer(batch["x"]) - batch["x"].flip(1)).abs().mean()}


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_the_trainer_learns_a_known_map(tmp_path, optimiser):
    torch.manual_seed(0)
    line, stream = Line(), Stream([[0]], [1], lambda _, rng: {"x": rng.normal(size=24)}, seed=0)
    recipe = Recipe(steps=200, batch=32, learning_rate=0.04, optimiser=optimiser, weight_decay=0)
    trainer.train(line, stream, recipe, checkpoint=tmp_path / "checkpoint", identity={})
    assert torch.allclose(line.layer.weight, torch.eye(24).flip(1), atol=0.05)


def test_the_stream_keeps_its_shares_and_shows_each_item_once_a_pass():
    stream = Stream([range(6), range(100, 103)], [2, 1], lambda item, _: {"item": item}, seed=0)
    first, second = ([int(stream[k]["item"]) for k in range(n, n + 9)] for n in (0, 9))
    assert sorted(first) == sorted(second) == [0, 1, 2, 3, 4, 5, 100, 101, 102]
    assert first != second


@pytest.mark.parametrize(
    "options", [("--preset", "landmarks"), ("--preset", "paper", "--paper-recipe")]
)
def test_the_other_presets_train_and_drop_in(renders, tmp_path, cli, options):
    output = tmp_path / "own.safetensors"
    assert (
        cli("train", renders, "--output", output, "--steps", 1, "--batch", 2, *options).status == 0
    )
    kind = "--landmark-model" if "landmarks" in options else "--model"
    tracked = cli("track", renders / "0000/0000000.jpg", kind, output)
    assert tracked.status == 0 and tracked.out.startswith("source,frame")
    assert Weights.load(output).training["optimiser"] == ("adam" if "paper" in options else "muon")


def test_sliding_the_irises_turns_the_gaze_and_drawing_the_lids_shuts_the_eyes(studio):
    estimator, pose = GazeEstimator(), looking(at=(0, 0, 0.6))
    pixels = {name: CAMERA.project([point])[0] for name, point in pose.points().items()}
    view = View.of(CAMERA, np.array([pixels[n] for n in NAMES]), estimator.weights.design.crop)
    names = [
        f"{side}_{name}" for side in "lr" for name in ("out", "in", "upper2", "lower2", "pupil")
    ]
    eyes = view.to_patch(np.array([pixels[name] for name in names])).reshape(2, 5, 2)
    patch = view.cut(studio.frame(pose).rgb)
    turned = redirection.turned_sideways(patch, eyes[:, :4], eyes[:, 4, 0], 72, 0, np.radians(15))
    plain, slid, shut = estimator.runner([patch, turned, redirection.shut(patch, eyes[:, :4], 72)])
    assert np.degrees(slid[0] - plain[0]) == pytest.approx(15, abs=4)
    assert plain[5:].max() < 0 < shut[5:].min()


def test_only_looks_near_the_lens_are_anchored():
    assert anchored(np.array([3.0, -2])) == pytest.approx([0, -2], abs=0.4)
    assert anchored(np.array([25.0, 0])) == pytest.approx([25, 0], abs=0.01)
    assert anchored(np.array([3.0, -25])) == pytest.approx([3, -25], abs=0.01)
