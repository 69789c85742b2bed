"""One person's correction to one model's gaze."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from gaze_ros.core.arrays import Array
from gaze_ros.core.documents import read_yaml
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing

FORMAT_VERSION = 1
GAIN_RANGE = (0.5, 2.0)
LARGEST_OFFSET_DEG = 30.0
_KEYS = ("version", "weights", "offset_deg", "gain", "cone_scale")


@dataclass(frozen=True)
class Profile:
    """corrected = gain * (yaw, pitch) + offset, in the view whose x axis joins the eyes."""

    weights: str
    """The fingerprint of the model whose errors it corrects."""
    offset: tuple[float, float] = (0.0, 0.0)
    gain: tuple[float, float] = (1.0, 1.0)
    cone_scale: float = 1.0

    def __post_init__(self) -> None:
        plausible = (
            all(GAIN_RANGE[0] <= gain <= GAIN_RANGE[1] for gain in self.gain)
            and all(np.degrees(np.abs(self.offset)) <= LARGEST_OFFSET_DEG)
            and 0.2 <= self.cone_scale <= 5
        )
        if not plausible:
            raise InputError(
                f"no eye has gain {self.gain}, offset {np.degrees(self.offset).round(1)} degrees "
                f"and cone scale {self.cone_scale}: run `gaze-ros calibrate person` again"
            )

    def correct(self, angles: Array) -> Array:
        """A network's (yaw, pitch), or rows of them, to this person's."""
        return angles * self.gain + self.offset

    def check_weights(self, fingerprint: str) -> None:
        """Refuse to correct another model."""
        if fingerprint != self.weights:
            raise InputError(
                f"the profile was made with the weights {self.weights}, and these are "
                f"{fingerprint}: run `gaze-ros calibrate person` again with this model"
            )

    def save(self, path: str | Path) -> None:
        """Write a small YAML file."""
        offset, gain = np.degrees(self.offset).round(3), np.round(self.gain, 4)
        values = (self.weights, offset.tolist(), gain.tolist(), round(float(self.cone_scale), 3))
        entries = dict(zip(_KEYS, (FORMAT_VERSION, *values), strict=True))
        with replacing(Path(path)) as scratch:
            scratch.write_text(yaml.safe_dump(entries, sort_keys=False, default_flow_style=None))

    @classmethod
    def load(cls, path: str | Path) -> Profile:
        """Read what `save` wrote."""
        section = read_yaml(Path(path).expanduser())
        section.check_version(FORMAT_VERSION)
        section.allow(_KEYS)
        return cls(
            str(section.get("weights")),
            tuple(np.radians(section.numbers("offset_deg", 2)).tolist()),
            tuple(section.numbers("gain", 2).tolist()),
            section.number("cone_scale"),
        )
