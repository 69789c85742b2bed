"""Which reader a path needs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaze_ros.core.documents import Section, read_yaml
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import is_bag
from gaze_ros.xr import plausibility
from gaze_ros.xr.conventions import Conventions
from gaze_ros.xr.motion import Motion, Recording
from gaze_ros.xr.recordings import adt, arrays, hot3d

_USUAL = Conventions()
_KINDS = "an .npz, a HOT3D or ADT folder, or the HOIGaze authors' .npy files"


def read_recording(path: Path, conventions: Conventions = _USUAL) -> Recording:
    """One recording, checked. Only bags and .npz files need their `conventions` stated."""
    return next(read_in_parts(path, conventions, frames=10**9))


def read_in_parts(
    path: Path, conventions: Conventions = _USUAL, frames: int = 2000
) -> Iterator[Recording]:
    """The same, but those two come this many frames at a time. Only the first is checked."""
    rest: Iterator[Recording] = iter(())
    try:
        if not path.exists():
            raise InputError(f"{path} does not exist: check the path")
        if path.suffix.lower() == ".npz":
            rest = arrays.read_npz(path, y_up=conventions.world == "y_up", frames=frames)
            recording = next(rest)
        elif is_bag(path):
            from gaze_ros.xr.recordings.bag import read_bag  # Its library is slow to load.

            recording = next(rest := read_bag(path, conventions, frames))
        elif path.name.endswith(arrays.NPY_MARK):
            recording = arrays.read_npy(path)
        elif reader := next((r for r in (hot3d, adt) if (path / r.MARK).exists()), None):
            recording = reader.read(path)
        else:
            raise InputError(f"{path} is no headset recording: give a rosbag, {_KINDS}")
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"a file in {path} lacks or garbles {error}: download it again") from error
    try:
        _check(recording.motion)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    yield recording
    yield from rest


def read_recordings(path: Path, splits: Path | None = None) -> list[Recording]:
    """Every recording at or below a path. `splits` lists names by scene, or as train and test."""
    folders = (mark.parent for reader in (hot3d, adt) for mark in path.rglob(reader.MARK))
    found = sorted({*folders, *path.rglob("*.npz"), *path.rglob(f"*{arrays.NPY_MARK}")})
    labels = _labels(read_yaml(splits)) if splits else {}
    recordings = [read_recording(each) for each in found or [path]]
    for name, label in labels.items():
        change = {"split" if label in ("train", "test") else "scene": label}
        recordings = [replace(r, **change) if r.name.startswith(name) else r for r in recordings]  # type: ignore[arg-type]
    return recordings


def _labels(section: Section) -> dict[str, str]:
    labels: dict[str, str] = {}
    for key, value in section.entries.items():
        if isinstance(value, list):
            labels |= dict.fromkeys(map(str, value), key)
        elif key != "version":
            labels |= _labels(Section.of(f"{section.where}, {key}", value))
    return labels


def _check(motion: Motion) -> None:
    seen = np.isfinite(motion.head_rotation.sum(axis=(1, 2)) + motion.head_position.sum(axis=1))
    if not seen.any() or not np.isfinite(motion.stamps).all():
        raise InputError("it has no head pose, or a stamp is missing: record again")
    rises, position = motion.head_rotation[seen, 2, 2], motion.head_position[seen]
    plausibility.check_upright(np.median(rises), np.percentile(rises, 75))
    reaches = plausibility.lengths(motion.wrists - motion.head_position[:, None])
    if np.isfinite(reaches).any():
        plausibility.check_reach(np.nanmedian(reaches))
    if len(position) > 1:
        steps = np.diff(motion.stamps[seen]), plausibility.lengths(np.diff(position, axis=0)), 0.0
        plausibility.check_jumps(float(np.mean(plausibility.is_break(*steps))))
