"""Training one method, in the paper's two stages where it has two."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.networks.hoigaze import HOIGaze, Inputs, Recogniser
from gaze_ros.networks.torch_runner import eager
from gaze_ros.networks.torch_weights import build, weights_of
from gaze_ros.networks.weights import Cone, Weights
from gaze_ros.networks.xr_baselines import CLUSTERS, FixationNet
from gaze_ros.networks.xr_designs import CompactDesign, PaperDesign, XRDesign
from gaze_ros.training.trainer import train
from gaze_ros.training.xr import losses
from gaze_ros.training.xr.examples import REST_PITCH, WindowExamples
from gaze_ros.training.xr.methods import RECOGNISER, Method, Schedule
from gaze_ros.training.xr.scores import score, whole_windows
from gaze_ros.xr.hands import POINTS
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.motion import Motion, Recording, joined

_VALIDATION_EVERY, _VALIDATIONS, _MOST_VALIDATED = 8, 8, 4000
_ADT_DECAY = 0.8


@dataclass(frozen=True, kw_only=True)
class Trainer:
    """One training set. An eighth of its recordings is kept aside, to choose checkpoints."""

    recordings: Sequence[Recording]
    folder: Path
    """For checkpoints, with which the same call resumes."""
    epochs: float | None = None
    stride: int = 0
    """Frames between windows. 0 is the paper's: 8 for HOT3D and 2 for ADT."""
    seed: int = 0
    device: str = "cpu"
    across_users: bool = True
    """The paper decays the recogniser's weights only then."""

    @cached_property
    def sets(self) -> tuple[Motion, Motion]:
        """For training, and for validation."""
        if len(self.recordings) < 2:
            raise InputError("training needs two recordings or more: one is kept for validation")
        aside = self.recordings[1::_VALIDATION_EVERY]
        kept = [r for r in self.recordings if not any(r is other for other in aside)]
        return joined([r.motion for r in kept]), joined([r.motion for r in aside])

    @property
    def is_adt(self) -> bool:
        """Whether the hands lack HOT3D's 20 points."""
        return bool(self.sets[0].hands.shape[2] != POINTS)

    @property
    def step(self) -> int:
        """The stride in use."""
        return self.stride or (2 if self.is_adt else 8)

    def train(self, name: str, method: Method) -> Weights:
        """The checkpoint with the least validation error, with its cone fitted there."""
        design, schedule = method.design, method.schedule
        if self.is_adt and isinstance(design, PaperDesign):
            design = replace(design, points=1, static_hands=False)
            if design.network == "hoigaze":
                schedule = replace(schedule, decay=_ADT_DECAY)
        torch.manual_seed(self.seed)
        network = build(design)
        if isinstance(network, HOIGaze) and network.recogniser:
            network.recogniser = self._recogniser(network.design).requires_grad_(False)
        if isinstance(network, FixationNet):
            network.centres.copy_(torch.from_numpy(self._clusters(network.design)))
        loss, validation = losses.Loss(network, method.objective), self.sets[1]
        frames = whole_windows(
            validation, max(self.step, len(validation.stamps) // _MOST_VALIDATED)
        )
        model = XRModel(design, Cone(scale=1.0), eager(network, self.device))

        def validate() -> None:
            network.eval()
            loss.keep_if_best(float(score(model, validation, REST_PITCH, frames).newest.mean()))
            network.train()

        record = self._descend(name, loss, design, schedule, validate)
        loss.restore_best()
        network.eval()
        cone = score(model, validation, REST_PITCH, frames).cone()
        record["validation_deg"] = round(float(np.degrees(loss.best_error.item())), 3)
        return replace(weights_of(network, record), cone=cone)

    def _recogniser(self, design: PaperDesign) -> Recogniser:
        """Ablations that leave it alone find its checkpoint finished."""
        own = "points", "frame", "recogniser_blocks", "head_direction", "head_and_wrists"
        design = PaperDesign(**{name: getattr(design, name) for name in (*own, "static_hands")})
        torch.manual_seed(self.seed)
        recogniser, name = Recogniser(design), f"recogniser-{zlib.crc32(repr(design).encode()):x}"
        decay = RECOGNISER.weight_decay * (self.across_users and not self.is_adt)
        loss = losses.Loss(recogniser, losses.recognition)
        self._descend(name, loss, design, replace(RECOGNISER, weight_decay=decay), lambda: None)
        return recogniser

    def _examples(self, design: XRDesign) -> tuple[WindowExamples, int]:
        motion = self.sets[0]
        motion = motion.with_hand_centres() if isinstance(design, CompactDesign) else motion
        frames = whole_windows(motion, self.step)
        return WindowExamples(design, motion, frames, self.seed), len(frames)

    def _clusters(self, design: PaperDesign) -> Array:
        examples, count = self._examples(design)
        batch = examples.__getitems__(range(min(max(count, CLUSTERS), 4000)))
        facing = Inputs.of(torch.from_numpy(batch["inputs"]), design.points).facing[:, -1, 0]
        until = cv2.TERM_CRITERIA_MAX_ITER, 30, 0
        cv2.setRNGSeed(self.seed)
        offsets = batch["gaze"][:, -1] - facing.numpy()
        return cv2.kmeans(offsets, CLUSTERS, None, until, 1, cv2.KMEANS_PP_CENTERS)[2]

    def _descend(
        self, name: str, loss: nn.Module, design: XRDesign, schedule: Schedule, validate: Any
    ) -> dict[str, Any]:
        examples, count = self._examples(design)
        recipe = schedule.recipe(count, self.seed, self.epochs)
        due = {-(-recipe.steps * k // _VALIDATIONS) for k in range(1, _VALIDATIONS + 1)}
        self.folder.mkdir(parents=True, exist_ok=True)
        train(
            loss,
            examples,
            recipe,
            checkpoint=self.folder / f"{name}.checkpoint",
            identity={"design": asdict(design), "data": zlib.crc32(self.sets[0].gaze.tobytes())},
            device=self.device,
            after_step=lambda done: validate() if done in due else None,
        )
        return asdict(recipe) | {"windows": count}
