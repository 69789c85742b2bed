"""An arm's names and limits, from a file in config/arms or the user's own."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from gaze_ros.core.arrays import Array
from gaze_ros.core.documents import read_yaml
from gaze_ros.core.resources import CONFIG

FORMAT_VERSION = 1
JOINTS = 7
OPEN_WIDTH = 0.08
_BUNDLED = ("fr3", "panda")
_NAMES = ("base_frame", "controller", "gripper")
_ROWS = ("lower", "upper", "speeds", "accelerations", "home")


@dataclass(frozen=True, eq=False, kw_only=True)
class Arm:
    """Radians and seconds, one number a joint."""

    base_frame: str
    controller: str
    gripper: str
    joints: tuple[str, ...]
    lower: Array
    upper: Array
    speeds: Array
    accelerations: Array
    home: Array
    """Where it waits between picks."""

    @classmethod
    def load(cls, arm: str) -> Arm:
        """`fr3`, `panda` or a file."""
        file = read_yaml(CONFIG / f"arms/{arm}.yaml" if arm in _BUNDLED else Path(arm).expanduser())
        file.check_version(FORMAT_VERSION)
        file.allow(("version", "joints", *_NAMES, *_ROWS))
        joints = file.get("joints")
        if not isinstance(joints, list) or len({str(name) for name in joints}) != JOINTS:
            raise file.error(f"`joints` must list {JOINTS} names, from the base outwards")
        base_frame, controller, gripper = map(file.text, _NAMES)
        lower, upper, speeds, accelerations, home = (file.numbers(key, JOINTS) for key in _ROWS)
        if not ((lower < home) & (home < upper) & (upper - lower < 7)).all():
            raise file.error("`home` must lie between `lower` and `upper`, all in radians")
        if not ((speeds > 0) & (speeds <= 6) & (accelerations > 0) & (accelerations <= 10)).all():
            raise file.error("no Franka allows that: keep to 6 rad/s and 10 rad/s², above 0")
        return cls(
            base_frame=base_frame,
            controller=controller,
            gripper=gripper,
            joints=tuple(map(str, joints)),
            lower=lower,
            upper=upper,
            speeds=speeds,
            accelerations=accelerations,
            home=home,
        )
