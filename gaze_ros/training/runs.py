"""Training a face network from data sets to a weight file."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from gaze_ros.core.arrays import Picture
from gaze_ros.core.errors import InputError
from gaze_ros.networks.designs import Design, PanAPDesign
from gaze_ros.networks.torch_weights import build, network_of, weights_of
from gaze_ros.networks.weights import Weights
from gaze_ros.training.datasets.sample import Sample
from gaze_ros.training.gaze_examples import GazeExamples
from gaze_ros.training.landmark_examples import LandmarkExamples
from gaze_ros.training.locating import Locator
from gaze_ros.training.losses import GazeLoss, LandmarkLoss
from gaze_ros.training.prediction import Prediction, predict
from gaze_ros.training.recipe import Recipe
from gaze_ros.training.stream import Stream
from gaze_ros.training.trainer import Progress, is_leader, train
from gaze_ros.vision.estimator import GazeEstimator


@dataclass(frozen=True, kw_only=True)
class Run:
    """What to train, on what, and how."""

    design: Design
    recipe: Recipe
    datasets: Sequence[Sequence[Sample]]
    shares: Sequence[int]
    epochs: float | None = None
    """If given, it sets the recipe's steps."""
    start: Weights | None = None
    backgrounds: Sequence[Picture] = ()
    device: str = "cpu"
    workers: int = 0

    def train(self, output: Path) -> Progress:
        """Write the weight file. `output`.checkpoint lets the same call resume."""
        torch.manual_seed(self.recipe.seed)
        network = network_of(self.start) if self.start else build(self.design)
        datasets, recipe = self.datasets, self.recipe
        loss: torch.nn.Module
        prepare: GazeExamples | LandmarkExamples
        if isinstance(self.design, PanAPDesign):
            loss, prepare = GazeLoss(network), GazeExamples(self.design.crop, Locator())
            datasets = [[s for s in samples if s.labelled] for samples in datasets]
        else:
            loss = LandmarkLoss(network)
            prepare = LandmarkExamples(self.design.crop, self.backgrounds)
        if not all(datasets):
            raise InputError("a data set has no gaze labels: add yaw_deg and pitch_deg to it")
        if self.epochs is not None:
            steps = self.epochs * sum(map(len, datasets)) / recipe.batch
            recipe = replace(recipe, steps=max(round(steps), 1))
        identity: dict[str, Any] = {
            "design": asdict(self.design),
            "data": [_digest(samples) for samples in datasets],
            "shares": list(self.shares),
            "start": self.start and self.start.fingerprint,
        }
        progress = train(
            loss,
            Stream(datasets, self.shares, prepare, recipe.seed),
            recipe,
            checkpoint=output.with_suffix(".checkpoint"),
            identity=identity,
            device=self.device,
            workers=self.workers,
        )
        if is_leader():
            record = asdict(recipe) | {
                "pictures": list(map(len, datasets)),
                "shares": identity["shares"],
            }
            earlier = {"after": self.start.training} if self.start else {}
            weights_of(network, record | earlier).save(output)
        return progress

    def leave_one_person_out(self, folder: Path) -> list[Prediction]:
        """For each subject of the first set, train without them and predict them."""
        subjects = sorted({sample.subject for sample in self.datasets[0]})
        if not 2 <= len(subjects) <= 200:
            raise InputError(f"the first data set has {len(subjects)} subjects: use 2 to 200")
        folder.mkdir(parents=True, exist_ok=True)
        predictions = []
        for number, subject in enumerate(subjects):
            others = [[s for s in samples if s.subject != subject] for samples in self.datasets]
            output = folder / f"fold_{number:02}.safetensors"
            replace(self, datasets=others).train(output)
            if is_leader():
                own = [sample for sample in self.datasets[0] if sample.subject == subject]
                predictions += predict(own, GazeEstimator(str(output), device=self.device))
        return predictions


def _digest(samples: Sequence[Sample]) -> int:
    digest = 0
    for sample in samples:
        digest = zlib.crc32(sample.file.encode() + sample.gaze.tobytes(), digest)
    return digest
