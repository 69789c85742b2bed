"""ETH-XGaze's face patches: train_test_split.json, and <split>/subject<n>.h5."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import read_text, replacing
from gaze_ros.training.datasets import normalised
from gaze_ros.training.datasets.sample import Sample

SPLIT_FILE = "train_test_split.json"
_FOCAL_IN_SIDES = 960 / 224


def read(folder: Path, split: str) -> list[Sample]:
    """One split, in the order that a submission needs. `test` has no gaze labels."""
    try:
        names = json.loads(read_text(folder / SPLIT_FILE))[split]
    except (json.JSONDecodeError, KeyError) as error:
        raise InputError(f"{folder / SPLIT_FILE} lists no `{split}`: download it again") from error
    samples = []
    for name in names:
        path = folder / split / name
        with normalised.hdf5(path) as file:
            count, side = file["face_patch"].shape[:2]
            stored = file["face_gaze"][:] if "face_gaze" in file else np.full((count, 2), np.nan)
        gaze = normalised.from_pitch_yaw(stored)
        camera, box = normalised.virtual_camera(side, _FOCAL_IN_SIDES), normalised.central_box(side)
        samples += [
            Sample(
                file=f"{split}/{name}:{index}",
                subject=path.stem,
                load=partial(normalised.load_patch, path, "face_patch", index),
                camera=camera,
                gaze=gaze[index],
                from_optical_axis=True,
                box=box,
            )
            for index in range(count)
        ]
    return samples


def write_submission(path: Path, angles: Array) -> None:
    """The leaderboard's within_eva_results.txt: pitch and yaw in radians, a line a picture."""
    with replacing(path) as scratch:
        np.savetxt(scratch, normalised.to_pitch_yaw(np.nan_to_num(angles)), delimiter=",")
