"""What MPIIFaceGaze's and ETH-XGaze's normalised files share.

Their patches are taken as pictures from their virtual camera, and normalised again our way.
So weights that are trained on them see in use just what they saw in training.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import InputError, require


def from_pitch_yaw(pairs: Array) -> Array:
    """Their (pitch, yaw), whose yaw is positive to the picture's left, to our (yaw, pitch)."""
    return pairs[..., ::-1] * (-1, 1)


def to_pitch_yaw(pairs: Array) -> Array:
    """The inverse of `from_pitch_yaw`."""
    return (pairs * (-1, 1))[..., ::-1]


def virtual_camera(side: int, focal_in_sides: float) -> Camera:
    """The camera of a square patch."""
    return Camera(side * focal_in_sides, side * focal_in_sides, side / 2, side / 2, side, side)


def central_box(side: int) -> Array:
    """Where the face is in a patch."""
    return side * np.array([0.04, 0.08, 0.96, 1.0])


@contextmanager
def hdf5(path: Path) -> Iterator[Any]:
    """An HDF5 file, kept open between pictures."""
    try:
        yield _open(path, path.stat().st_mtime_ns)
    except (OSError, KeyError) as error:
        raise InputError(f"{path} is not as published ({error}): download it again") from error


def load_patch(path: Path, dataset: str, index: int) -> Picture:
    """One BGR patch, with its channels first or last, as RGB."""
    with hdf5(path) as file:
        bgr = file[dataset][index]
    bgr = bgr.transpose(1, 2, 0) if len(bgr) == 3 else bgr
    return np.ascontiguousarray(bgr[..., ::-1], np.uint8)


@lru_cache(maxsize=256)
def _open(path: Path, _version: int) -> Any:
    return require("h5py", "datasets").File(path, "r")
