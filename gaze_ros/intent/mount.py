"""Where a camera is mounted, as a file: see docs/files.md."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from transforms3d.quaternions import mat2quat

from gaze_ros.core.arrays import Array
from gaze_ros.core.documents import read_yaml
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing
from gaze_ros.core.transforms import from_pose

FORMAT_VERSION = 1
_FURTHEST = 20.0
_KEYS = ("version", "base_frame", "camera_frame", "position", "quaternion_xyzw", "held_out_mm")


@dataclass(frozen=True, eq=False)
class Mount:
    """The pose of a camera's optical frame in a robot's base frame."""

    base_frame: str
    camera_frame: str
    base_from_camera: Array
    held_out: float = 0.0
    """The mean error of points that its fit did not see; 0 if unknown."""

    def save(self, path: Path) -> None:
        """Write a small YAML file."""
        values = (
            FORMAT_VERSION,
            self.base_frame,
            self.camera_frame,
            self.base_from_camera[:3, 3].round(5).tolist(),
            np.roll(mat2quat(self.base_from_camera[:3, :3]), -1).round(7).tolist(),
            round(1000 * float(self.held_out), 1),
        )
        entries = dict(zip(_KEYS, values, strict=True))
        with replacing(path) as scratch:
            scratch.write_text(yaml.safe_dump(entries, sort_keys=False, default_flow_style=None))

    @classmethod
    def load(cls, path: Path) -> Mount:
        """Read what `save` wrote."""
        file = read_yaml(path.expanduser())
        file.check_version(FORMAT_VERSION)
        file.allow(_KEYS)
        position, quaternion = file.numbers("position", 3), file.numbers("quaternion_xyzw", 4)
        if np.linalg.norm(position) > _FURTHEST:
            raise file.error(f"the camera is over {_FURTHEST:g} m from the base: give metres")
        try:
            pose = from_pose([*position.tolist(), *quaternion.tolist()])
        except InputError as error:
            raise file.error(str(error)) from error
        held_out = file.number("held_out_mm") / 1000 if "held_out_mm" in file.entries else 0.0
        return cls(file.text("base_frame"), file.text("camera_frame"), pose, held_out)
