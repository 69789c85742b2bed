"""Finding a face again near where it was, with the landmark network."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.networks.designs import LandmarkDesign
from gaze_ros.networks.runtime import Runner
from gaze_ros.networks.weights import Weights
from gaze_ros.vision.normalisation import View


@dataclass(frozen=True)
class Sighting:
    """What the landmark network saw in one place."""

    landmarks: Array
    facing: Array
    """The head's direction in the camera's frame."""
    logit: float

    @property
    def present(self) -> bool:
        """Whether it was a face."""
        return self.logit > 0


class Follower:
    """The landmark network, between pictures and pixels."""

    def __init__(self, model: str = "landmarks", *, device: str = "cpu", threads: int = 1) -> None:
        weights = Weights.load(model, LandmarkDesign)
        self._crop = weights.design.crop
        self._run = Runner(weights, device=device, threads=threads)

    def step(self, camera: Camera, picture: Picture, guesses: Sequence[Array]) -> list[Sighting]:
        """Look once at each guess of seven landmarks."""
        views = [View.of(camera, guess, self._crop) for guess in guesses]
        rows = self._run([view.cut(picture) for view in views])
        return [
            Sighting(
                view.to_picture(row[:14].reshape(7, 2) * self._crop.span_px + self._crop.centre),
                view.direction(row[14:16]),
                float(row[16]),
            )
            for view, row in zip(views, rows, strict=True)
        ]

    def settle(
        self, camera: Camera, picture: Picture, guesses: Sequence[Array], passes: int = 3
    ) -> list[Sighting]:
        """Close in from rough guesses."""
        for _ in range(passes):
            sightings = self.step(camera, picture, guesses)
            guesses = [sighting.landmarks for sighting in sightings]
        return sightings
