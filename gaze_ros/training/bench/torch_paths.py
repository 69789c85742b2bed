"""Timing what needs torch: Pan-AP on CUDA, and training."""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.networks.designs import PRESETS
from gaze_ros.networks.runtime import choose_device
from gaze_ros.sim.crowd import crowd_frames
from gaze_ros.sim.snapshots import FRAMINGS
from gaze_ros.training.bench.figures import Figures, Stopwatch
from gaze_ros.training.datasets.layouts import open_dataset
from gaze_ros.training.recipe import Recipe
from gaze_ros.training.rendering import render_set
from gaze_ros.vision.tracker import GazeTracker

_TRAINING_STEPS, _TRAINING_PICTURES = 60, 300


def time_gpu(
    device: str = "cuda", runs: int = 200, presets: tuple[str, ...] = ("compact", "paper")
) -> Figures:
    """Each preset against eager torch, and how far the bundled one's rays are from the CPU's."""
    from gaze_ros.networks.torch_runner import HalfRunner, eager
    from gaze_ros.networks.torch_weights import build, network_of

    device, watch = choose_device(device), Stopwatch()
    for preset in presets:
        # Speed does not depend on the weights' values, and `paper` has none bundled.
        network, shape = build(PRESETS[preset]).eval().to(device), PRESETS[preset].crop.shape
        paths: dict[str, Callable[[Array], Array]] = {
            "eager": eager(network, device),
            "ours": HalfRunner(network, shape, device),
        }
        for count in (1, 4):
            batch = np.random.default_rng(0).integers(0, 255, (count, *shape)).astype(np.float32)
            for name, run in list(paths.items()) * runs:
                with watch.timing(f"{device} {preset}, {name}, faces: {count}"):
                    run(batch)
    tracker, gaps = GazeTracker(camera := Camera.from_field(1280, 720), device="cpu"), [0.0]
    estimator, crop = tracker.estimator, tracker.estimator.weights.design.crop
    half = HalfRunner(network_of(estimator.weights), crop.shape, device)
    for frame in crowd_frames(camera, 4, min(runs, 60)):
        faces = [ray.face.landmarks for ray in tracker.process(frame.rgb, frame.stamp) if ray.face]
        estimates = estimator(camera, frame.rgb, faces)
        rows = half(np.array([crop.planes(estimate.view.cut(frame.rgb)) for estimate in estimates]))
        gaps += [math.dist(e.angles, row[:2]) for e, row in zip(estimates, rows, strict=True)]
    return watch.figures() | {
        f"{device} against the CPU": {"worst_deg": round(math.degrees(max(gaps)), 3)}
    }


def time_training() -> Figures:
    """`compact` on renders, with the loaders that `gaze-ros train` would start."""
    from gaze_ros.training.runs import Run
    from gaze_ros.training.trainer import share_out_cores

    device = choose_device("auto")
    with tempfile.TemporaryDirectory() as folder:
        render_set(Path(folder), _TRAINING_PICTURES, FRAMINGS["eyes"], seed=0)
        progress = Run(
            design=PRESETS["compact"],
            recipe=Recipe(steps=_TRAINING_STEPS),
            datasets=[open_dataset(Path(folder), training=True)],
            shares=[1],
            device=device,
            workers=share_out_cores(device),
        ).train(Path(folder, "timed.safetensors"))
    speed, waiting = round(progress.pictures_per_second), round(progress.loader_share, 3)
    return {"training": {"pictures_per_second": speed, "loader_share": waiting}}
