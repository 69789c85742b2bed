"""Pan-AP, between pictures and directions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.profile import Profile
from gaze_ros.networks.designs import PanAPDesign
from gaze_ros.networks.runtime import Runner
from gaze_ros.networks.weights import Weights
from gaze_ros.vision.normalisation import View

# Few training eyes are shut, so a network doubts every blink. This log-odds evens most of that out.
_CLOSED_ODDS = 2.5


def probability(logit: float) -> float:
    """The logistic function."""
    return (1 + math.tanh(logit / 2)) / 2


@dataclass(frozen=True)
class Estimate:
    """What one picture says of one face's gaze."""

    view: View
    angles: Array
    """(yaw, pitch) in the view."""
    head: Array
    sigma: float
    eyes_closed: tuple[float, float]

    @property
    def shut(self) -> bool:
        """Whether both eyes are closed. One open eye still shows the gaze."""
        return min(self.eyes_closed) > 0.5

    def corrected(self, profile: Profile | None) -> Estimate:
        """With one person's calibration, if there is one."""
        if profile is None:
            return self
        angles, sigma = profile.correct(self.angles), self.sigma * profile.cone_scale
        return replace(self, angles=angles, sigma=sigma)


class GazeEstimator:
    """Reads the gaze of faces whose landmarks are known."""

    def __init__(self, model: str = "compact", *, device: str = "auto", threads: int = 1) -> None:
        self.weights = Weights.load(model, PanAPDesign)
        self.runner = Runner(self.weights, device=device, threads=threads)

    def __call__(self, camera: Camera, picture: Picture, faces: Sequence[Array]) -> list[Estimate]:
        """An estimate for each face's landmarks."""
        views = [View.of(camera, landmarks, self.weights.design.crop) for landmarks in faces]
        rows = self.runner([view.cut(picture) for view in views])
        return [
            Estimate(
                view,
                row[:2],
                row[2:4],
                self.weights.cone.sigma(math.exp(min(row[4], 0))),
                (probability(row[5] + _CLOSED_ODDS), probability(row[6] + _CLOSED_ODDS)),
            )
            for view, row in zip(views, rows, strict=True)
        ]
