"""NumPy files: our .npz, and the HOIGaze authors' preprocessed .npy."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.xr.hands import WRIST, from_skeleton
from gaze_ros.xr.motion import Z_UP_FROM_Y_UP, Motion, Recording, level_rotation
from gaze_ros.xr.recordings import adt
from gaze_ros.xr.recordings.aria import CPF_AXES

NPY_MARK = "_handjoints.npy"
_MOST_BYTES = 8e9
_ARRAYS = (
    *("timestamp_ns", "head_pos", "head_rot", "head_dir", "joints", "hand_measured", "valid"),
    *("object_centre", "nearest_object", "gaze"),
)


def read_npz(path: Path, *, y_up: bool = False, frames: int = 10**9) -> Iterator[Recording]:
    """In parts of this many frames, so that memory need not hold it all. See docs/files.md."""
    with _readable(path), zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
            raise InputError(f"{path} unpacks to over 8 GB: split the recording")
        names = [name for name in _ARRAYS if f"{name}.npy" in archive.namelist()]
        columns = [_parts(archive.open(f"{name}.npy"), frames) for name in names]
        for arrays in zip_longest(*columns, fillvalue=np.zeros(0)) if names else [()]:
            file = dict(zip(names, arrays, strict=True))
            motion = _motion_of(file, path, Z_UP_FROM_Y_UP if y_up else np.eye(3))
            yield Recording(
                name=path.stem, motion=motion, y_up=y_up, person=path.stem.split("_")[0]
            )


def _parts(file: IO[bytes], rows: int) -> Iterator[Array]:
    """An .npy file's rows. np.load would read them all at once."""
    npy.read_magic(file)
    shape, by_column, kind = npy.read_array_header_1_0(file)
    if by_column:
        whole = np.frombuffer(file.read(), kind).reshape(shape, order="F")
        yield from (whole[start : start + rows] for start in range(0, shape[0], rows))
        return
    for start in range(0, max(shape[0], 1), rows):
        part = min(rows, shape[0] - start), *shape[1:]
        yield np.frombuffer(file.read(math.prod(part) * kind.itemsize), kind).reshape(part)


def write_npz(path: Path, motion: Motion) -> None:
    """What `read_npz` reads."""
    np.savez(
        path,
        timestamp_ns=(motion.stamps * 1e9).round().astype(int),
        head_pos=motion.head_position,
        head_rot=motion.head_rotation[:, :, np.argsort(CPF_AXES)],
        joints=motion.hands,
        object_centre=motion.objects,
        gaze=motion.gaze,
    )


def _motion_of(file: Mapping[str, Array], path: Path, inside_from_world: Array) -> Motion:
    def get(name: str, *shape: int, otherwise: Array | None = None) -> Array:
        """In `shape`, 0 is any length."""
        if name not in file and otherwise is None:
            raise InputError(f"{path} has no array `{name}`: see docs/files.md")
        array = np.asarray(file.get(name, otherwise))
        fits = len(shape) == array.ndim and all(
            a in (0, b) for a, b in zip(shape, array.shape, strict=True)
        )
        if not fits or array.dtype.kind not in "biuf":
            wanted = ", ".join(str(side or "n") for side in shape)
            raise InputError(
                f"{path}: `{name}` has the shape {array.shape}: give ({wanted}) numbers"
            )
        return array

    def vectors(name: str, *shape: int, otherwise: Array | None = None) -> Array:
        given = get(name, count, *shape, 3, otherwise=otherwise)
        given = np.where(np.isfinite(given), given, np.nan).astype(np.result_type(given, "f4"))
        return given if np.trace(inside_from_world) == 3 else given @ inside_from_world.T

    stamps = get("timestamp_ns", 0) / 1e9
    if not (count := len(stamps)):
        raise InputError(f"{path} has no frames: record again")
    if "head_rot" in file:
        rotation = inside_from_world @ get("head_rot", count, 3, 3)[:, :, CPF_AXES]
    else:
        rotation = level_rotation(vectors("head_dir"))
    hands = from_skeleton(vectors("joints", 2, 0))
    valid = get("valid", count, otherwise=np.ones(count)).astype(bool)
    hands[get("hand_measured", count, 2, otherwise=np.column_stack([valid] * 2)) == 0] = np.nan
    objects = "object_centre" if "object_centre" in file else "nearest_object"
    gaze = vectors("gaze", otherwise=np.full((count, 3), np.nan))
    gaze[~valid] = np.nan
    return Motion(
        stamps=stamps,
        head_position=vectors("head_pos"),
        head_rotation=rotation.astype(np.float32),
        wrists=hands[:, :, WRIST],
        hands=hands,
        objects=vectors(objects, 0, otherwise=np.zeros((count, 0, 3))),
        gaze=gaze,
    )


def read_npy(path: Path) -> Recording:
    """`path` is a recording's _handjoints.npy. The others lie beside it."""
    name = path.name.removesuffix(NPY_MARK)
    with _readable(path):
        gaze, head, wrists, joints, left, right = (
            np.load(path.with_name(f"{name}_{kind}.npy"), allow_pickle=False)
            for kind in ("gaze", "head", "hand", "handjoints", "object_bbxleft", "object_bbxright")
        )
        count, is_adt = len(gaze), wrists.shape[1] == 6
        up = Z_UP_FROM_Y_UP if is_adt else np.eye(3)
        boxes = np.stack([side.reshape(count, -1, 8, 3)[:, 0] for side in (left, right)], axis=1)
        motion = Motion(
            stamps=np.arange(count) / 30,
            head_position=head[:, 3:6].reshape(count, 3),
            head_rotation=up.T @ level_rotation(head[:, :3] @ up.T),
            wrists=wrists.reshape(count, 2, -1)[..., :3],
            hands=joints[:, :-2].reshape(count, 2, -1, 3),
            objects=np.where(np.abs(boxes).sum((2, 3))[..., None] > 0, boxes.mean(axis=2), np.nan),
            gaze=gaze[:, :3],
        )
    if is_adt:
        return adt.recording(name, motion, path.parent.name)
    person, _, scene, *_ = [*name.split("_"), "", ""]
    return Recording(name=name, motion=motion, person=person, scene=scene)


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, IndexError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or holds no plain arrays: see docs/files.md"
        ) from error
