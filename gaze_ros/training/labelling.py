"""Labelling photographs with other models. Such labels are estimates, never truth."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.geometry import angles_from_direction
from gaze_ros.networks.crop import FULL_FACE
from gaze_ros.training.datasets.sample import Sample
from gaze_ros.training.locating import Locator
from gaze_ros.training.peers import MESH_POINTS, PeerChain
from gaze_ros.training.prediction import Prediction
from gaze_ros.vision.estimator import GazeEstimator
from gaze_ros.vision.landmarks import NAMES

_MARGIN_AROUND_LANDMARKS = 2.6
_ERROR_SPREAD_DEG, _GAZE_SPREAD_DEG = (4.5, 5.0), (25.0, 12.0)


def labelled(
    samples: Sequence[Sample],
    folder: Path,
    output: Path,
    peers: PeerChain,
    student: GazeEstimator | None = None,
) -> Iterator[dict[str, object]]:
    """Rows for a labels.csv in `output`, one for each face that the mesh finds.

    Head and gaze are the sample's own or else Intel's. With `student`, gaze is a blend of that
    and the student's, which err in different ways.
    """
    locate = Locator()
    for sample in tqdm(samples, unit="picture", disable=None):
        picture = sample.load()
        camera = sample.camera_for(picture)
        landmarks = locate(sample, picture, camera, FULL_FACE)
        if landmarks is None:
            continue
        rough, _ = peers.mesh(picture, landmarks, _MARGIN_AROUND_LANDMARKS)
        mesh, found = peers.mesh(picture, rough)
        if not found:
            continue
        head, gaze = np.degrees([sample.head, sample.gaze])
        if not np.isfinite([head, gaze]).all():
            head, gaze = _mirror_averaged(peers, picture, mesh)
        points = {name: mesh[index] for name, index in MESH_POINTS.items()}
        if student:
            (estimate,) = student(camera, picture, [np.array([points[name] for name in NAMES])])
            gaze = blended(gaze, np.degrees(Prediction(sample, estimate).angles))
        left, right = (_closed(points, side, head[1]) for side in "lr")
        yield {
            "file": os.path.relpath(folder / sample.file, output),
            "subject": sample.subject,
            **{"yaw_deg": gaze[0], "pitch_deg": gaze[1]},
            **{"head_yaw_deg": head[0], "head_pitch_deg": head[1]},
            **{"l_closed": left, "r_closed": right},
            **{f"{name}_{axis}": p[k] for name, p in points.items() for k, axis in enumerate("xy")},
        }


def blended(teacher_deg: Array, student_deg: Array) -> Array:
    """One label from two estimates of (yaw, pitch).

    As the head turns, Intel's yaw errs towards it and a render-trained network's errs away, so
    their mean is level. Intel's is the better pitch, and both read pitch too small.
    """
    mean = (teacher_deg + student_deg) / 2
    return np.array([anchored(mean)[0], 1.12 * (0.65 * teacher_deg[1] + 0.35 * student_deg[1])])


def anchored(gaze_deg: Array) -> Array:
    """Pull the yaw to 0 by the probability that this is a look into the lens, as half are.

    Pitch stays: unlike yaw, training cannot spread it out again (see redirection.py).
    """
    contact, other = (
        np.exp(-0.5 * np.sum((gaze_deg / spread) ** 2)) / np.prod(spread)
        for spread in (_ERROR_SPREAD_DEG, _GAZE_SPREAD_DEG)
    )
    return gaze_deg * (other / (contact + other), 1)


def _closed(points: dict[str, Array], side: str, head_pitch_deg: float) -> int | str:
    """Blank where narrow lids may as well be looking down."""
    gap = math.dist(points[f"{side}_upper2"], points[f"{side}_lower2"])
    openness = gap / math.dist(points[f"{side}_out"], points[f"{side}_in"])
    return 0 if openness > 0.14 else 1 if openness < 0.065 and head_pitch_deg > -8 else ""


def _mirror_averaged(peers: PeerChain, picture: Picture, mesh: Array) -> tuple[Array, Array]:
    mirrored = mesh * (-1, 1) + (picture.shape[1] - 1, 0)
    mirrored[[33, 133, 362, 263]] = mirrored[[263, 362, 133, 33]]
    head, gaze = peers.head_and_gaze(picture, mesh)
    other_head, other_gaze = peers.head_and_gaze(np.ascontiguousarray(picture[:, ::-1]), mirrored)
    mean_gaze = angles_from_direction(gaze + other_gaze * (-1, 1, 1))
    return (head + other_head * (-1, 1)) / 2, np.degrees(mean_gaze)
