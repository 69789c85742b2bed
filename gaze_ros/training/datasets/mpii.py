"""MPIIFaceGaze, as recorded and as normalised by its authors."""

from functools import partial
from pathlib import Path

import numpy as np

from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import InputError, require
from gaze_ros.core.files import read_text
from gaze_ros.core.geometry import angles_from_direction
from gaze_ros.training.datasets import normalised
from gaze_ros.training.datasets.sample import POINTS, Sample
from gaze_ros.vision.pictures import read_picture

ORIGINAL = "p[0-9][0-9]/p[0-9][0-9].txt"
NORMALISED = "p[0-9][0-9].mat"
_FOCAL_IN_SIDES = 1600 / 448


def read_original(folder: Path) -> list[Sample]:
    """Each line of p<nn>.txt has 28 fields.

    1: picture. 4 to 15: eye and mouth corners. 22 to 24: face centre. 25 to 27: gaze target.
    """
    samples = []
    for listing in sorted(folder.glob(ORIGINAL)):
        camera = _camera(listing.parent / "Calibration" / "Camera.mat")
        for number, line in enumerate(read_text(listing).strip().splitlines(), start=1):
            try:
                name, *fields = line.split()
                values = np.array(fields[:26], float).reshape(26)
            except ValueError as error:
                raise InputError(
                    f"{listing}, line {number} is damaged: download it again"
                ) from error
            points = np.full((len(POINTS), 2), np.nan)
            points[:6] = values[2:14].reshape(6, 2)
            samples.append(
                Sample(
                    file=f"{listing.stem}/{name}",
                    subject=listing.stem,
                    load=partial(read_picture, listing.parent / name),
                    camera=camera,
                    gaze=angles_from_direction(values[23:26] - values[20:23]),
                    from_optical_axis=True,
                    points=points,
                )
            )
    return samples


def read_normalised(folder: Path) -> list[Sample]:
    """Each p<nn>.mat is HDF5, with Data/data (n, 3, 448, 448) and Data/label (n, 16)."""
    samples = []
    for path in sorted(folder.glob(NORMALISED)):
        with normalised.hdf5(path) as file:
            side, labels = file["Data/data"].shape[-1], file["Data/label"][:]
        camera, box = normalised.virtual_camera(side, _FOCAL_IN_SIDES), normalised.central_box(side)
        samples += [
            Sample(
                file=f"{path.name}:{index}",
                subject=path.stem,
                load=partial(normalised.load_patch, path, "Data/data", index),
                camera=camera,
                gaze=gaze,
                from_optical_axis=True,
                box=box,
            )
            for index, gaze in enumerate(normalised.from_pitch_yaw(labels[:, :2]))
        ]
    return samples


def _camera(path: Path) -> Camera:
    try:
        stored = require("scipy.io", "datasets").loadmat(str(path))
        (fx, _, cx), (_, fy, cy), _ = stored["cameraMatrix"].tolist()
        distortion = tuple(stored["distCoeffs"].ravel())
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not as published ({error}): download it again") from error
    return Camera(fx, fy, cx, cy, round(2 * cx), round(2 * cy), distortion)
