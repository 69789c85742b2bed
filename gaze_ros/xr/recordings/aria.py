"""What HOT3D and ADT share: Aria's glasses, and tables of poses."""

import csv
import json
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import read_text
from gaze_ros.core.geometry import unit
from gaze_ros.core.transforms import rotations

OBJECT_POSE = ("t_wo_x[m]", "t_wo_y[m]", "t_wo_z[m]", "q_wo_x", "q_wo_y", "q_wo_z", "q_wo_w")
STAMP = "timestamp[ns]"
CPF_AXES = [2, 0, 1]
"""Forwards, left and up, among the axes of the central pupil frame."""

# The maker's drawing of the central pupil frame in the device's, between its two frame sizes.
_DEVICE_FROM_CPF = rotations(np.array([0.20968651, -0.2447417, 0.67530109, 0.66340146]))
_CPF_IN_DEVICE = np.array([0.005, -0.0503, -0.0495])
_NEAR_NS = 2e7


def columns(path: Path, names: Sequence[str], kind: Any = float) -> Array:
    """(rows, names) of a CSV file that a machine wrote."""
    rows = csv.DictReader(read_text(path).splitlines())
    try:
        return np.array(list(map(itemgetter(*names), rows)), kind).reshape(-1, len(names))
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path} lacks or garbles {error}: download it again") from error


def read_json(path: Path, *, lines: bool = False) -> Any:
    """One value, or with `lines` a list of them."""
    try:
        text = read_text(path)
        return (
            [json.loads(line) for line in text.splitlines() if line] if lines else json.loads(text)
        )
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not whole JSON ({error}): download it again") from error


def nearest(
    stamps_ns: Array, values: Array, wanted_ns: Array, within_ns: float = _NEAR_NS
) -> Array:
    """The value nearest to each time; NaN where there is none near enough."""
    result = np.full((len(wanted_ns), *values.shape[1:]), np.nan)
    if len(stamps_ns):
        order = np.argsort(stamps_ns := stamps_ns.ravel(), kind="stable")
        middles = (stamps_ns[order][1:] + stamps_ns[order][:-1]) / 2
        rows = order[np.searchsorted(middles, wanted_ns)]
        near = np.abs(stamps_ns[rows] - wanted_ns) <= within_ns
        result[near] = values[rows[near]]
    return result


def head_of(device_poses: Array) -> tuple[Array, Array]:
    """The position and the rotation of the point between the pupils."""
    world_from_device = rotations(device_poses[:, 3:])
    position = device_poses[:, :3] + world_from_device @ _CPF_IN_DEVICE
    return position, (world_from_device @ _DEVICE_FROM_CPF)[:, :, CPF_AXES]


def gaze_table(path: Path) -> tuple[Array, Array]:
    """Device nanoseconds, and rows of (1, tan yaw, tan pitch, depth): along our head's axes."""
    each_eye = "left_yaw_rads_cpf" in read_text(path).partition("\n")[0]
    yaws = ["left_yaw_rads_cpf", "right_yaw_rads_cpf"] if each_eye else ["yaw_rads_cpf"] * 2
    cells = columns(path, ["tracking_timestamp_us", *yaws, "pitch_rads_cpf", "depth_m"], str)
    table = np.where(cells == "", "nan", cells).astype(float)
    left, right, pitch = np.tan(table[:, 1:4]).T
    return 1000 * table[:, 0], np.column_stack(
        [0 * left + 1, (left + right) / 2, pitch, table[:, 4]]
    )


def in_world(head_rotation: Array, vectors: Array) -> Array:
    """Directions along the head's axes, as unit vectors in the world."""
    return unit((head_rotation @ vectors[..., None])[..., 0])


def object_centres(
    path: Path, frames_ns: Array, centres: dict[int, Array], ids: Any = None
) -> Array:
    """(frames, objects, 3) of these `ids`, or of all. A stamp of -1 holds for ever."""
    owners, table = columns(path, ["object_uid"], int)[:, 0], columns(path, [STAMP, *OBJECT_POSE])
    tracks = [np.zeros((len(frames_ns), 0, 3))]
    for uid in np.unique(owners).tolist():
        if ids is None or uid in ids:
            rows = table[owners == uid]
            points = rows[:, 1:4] + rotations(rows[:, 4:]) @ centres.get(uid, np.zeros(3))
            within = np.inf if rows[0, 0] < 0 else _NEAR_NS
            tracks.append(nearest(rows[:, 0], points, frames_ns, within)[:, None])
    return np.concatenate(tracks, axis=1)
