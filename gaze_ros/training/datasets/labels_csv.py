"""A folder of pictures with a labels.csv. docs/training.md lists the columns."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.files import replacing
from gaze_ros.core.tables import Row, read_table
from gaze_ros.training.datasets.sample import POINTS, Sample
from gaze_ros.vision.landmarks import eye_centres
from gaze_ros.vision.pictures import read_picture

LABELS = "labels.csv"
_TOGETHER = (
    {"face_cx", "face_cy", "face_w", "face_h"},
    {f"{name}_{axis}" for name in POINTS[:4] for axis in "xy"},
)
_FLAGS = dict.fromkeys(("", "0", "0.0", "0,0", "false", "no"), False) | dict.fromkeys(
    ("1", "1.0", "1,0", "true", "yes"), True
)


def read_labels(
    folder: Path, *, training: bool = False, where: Mapping[str, str] | None = None
) -> list[Sample]:
    """A sample for each row that has the cells in `where`. No picture is opened yet."""
    return [
        sample_of(row, training=training)
        for row in read_table(folder / LABELS, "file")
        if all(row.text(column) == cell for column, cell in (where or {}).items())
    ]


def point_of(row: Row, name: str) -> Array:
    """The pixel in the columns `name`_x and `name`_y."""
    return _numbers(row, f"{name}_x", f"{name}_y")


def sample_of(row: Row, *, training: bool = False) -> Sample:
    """The sample that one row describes. Only training reads head pose, lids and teachers."""
    if not row.text("file"):
        raise row.error("`file` is blank: name the picture, or remove the row")
    for group in _TOGETHER:
        if (missing := group - row.cells.keys()) and missing != group:
            raise row.error(f"there is no column {min(missing)}: add it, or remove its fellows")
    centre, size = _numbers(row, "face_cx", "face_cy"), _numbers(row, "face_w", "face_h")
    if (size <= 0).any():
        raise row.error("the face box has no size: correct face_w and face_h, or leave them blank")
    points = np.array([point_of(row, name) for name in POINTS], np.float32)
    if np.linalg.norm(np.subtract(*eye_centres(points))) < 1:
        raise row.error("both eyes are in one place: give pixels, or leave the corners blank")
    if row.text("calibrate").lower() not in _FLAGS:
        raise row.error(f"calibrate is {row.text('calibrate')!r}: write 1 or 0")
    sample = Sample(
        file=row.text("file"),
        subject=row.text("subject"),
        load=partial(read_picture, row.path.parent / row.text("file").replace("\\", "/")),
        gaze=_angles(row, ""),
        points=points,
        box=np.concatenate([centre - size / 2, centre + size / 2]),
        calibrate=_FLAGS[row.text("calibrate").lower()],
        eye_contact=row.number("eye_contact"),
    )
    if not training:
        return sample
    return replace(
        sample,
        gaze=sample.gaze if "yaw_deg" in row.cells else _angles(row, "teacher_"),
        head=_angles(row, "head_"),
        closed=_numbers(row, "l_closed", "r_closed"),
    )


def _numbers(row: Row, *columns: str) -> Array:
    return np.array([row.number(column) for column in columns])


def _angles(row: Row, prefix: str) -> Array:
    degrees = _numbers(row, f"{prefix}yaw_deg", f"{prefix}pitch_deg")
    if (np.abs(degrees) > (180, 90)).any():
        raise row.error(f"{prefix}yaw_deg and pitch_deg are {degrees}: stay within 180 and 90")
    return np.radians(degrees)


def write_labels(folder: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Write labels.csv, with the first row's columns."""
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / LABELS) as scratch, scratch.open("w", newline="") as file:
        writer = None
        for row in rows:
            if writer is None:
                writer = csv.DictWriter(file, list(row))
                writer.writeheader()
            writer.writerow({k: f"{v:.2f}" if isinstance(v, float) else v for k, v in row.items()})
