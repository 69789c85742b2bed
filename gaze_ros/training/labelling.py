"""Labelling photographs with other models. Such labels are estimates, never truth."""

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

_MARGIN_AROUND_LANDMARKS = 2.6


def labelled(
    samples: Sequence[Sample],
    folder: Path,
    output: Path,
    peers: PeerChain,
    student: GazeEstimator | None = None,
) -> Iterator[dict[str, object]]:
    """Rows for a labels.csv in `output`, one for each face that the mesh finds.

    Gaze is Intel's, or with `student` the mean of both models: they err in different ways.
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
        head, gaze = _mirror_averaged(peers, picture, mesh)
        points = {name: mesh[index] for name, index in MESH_POINTS.items()}
        if student:
            (estimate,) = student(camera, picture, [np.array(list(points.values())[:7])])
            gaze = (gaze + np.degrees(Prediction(sample, estimate).angles)) / 2
        gaps = (np.linalg.norm(points[f"{s}_upper2"] - points[f"{s}_lower2"]) for s in "lr")
        widths = (np.linalg.norm(points[f"{s}_out"] - points[f"{s}_in"]) for s in "lr")
        # Narrow lids may be shut or looking down, so only plainly open ones get a label.
        left, right = (0 if g > 0.14 * w else "" for g, w in zip(gaps, widths, strict=True))
        yield {
            "file": os.path.relpath(folder / sample.file, output),
            "subject": sample.subject,
            **{"yaw_deg": gaze[0], "pitch_deg": gaze[1]},
            **{"head_yaw_deg": head[0], "head_pitch_deg": head[1]},
            **{"l_closed": left, "r_closed": right},
            **{f"{name}_{axis}": p[k] for name, p in points.items() for k, axis in enumerate("xy")},
        }


def _mirror_averaged(peers: PeerChain, picture: Picture, mesh: Array) -> tuple[Array, Array]:
    mirrored = mesh * (-1, 1) + (picture.shape[1] - 1, 0)
    mirrored[[33, 133, 362, 263]] = mirrored[[263, 362, 133, 33]]
    head, gaze = peers.head_and_gaze(picture, mesh)
    other_head, other_gaze = peers.head_and_gaze(np.ascontiguousarray(picture[:, ::-1]), mirrored)
    mean_gaze = angles_from_direction(gaze + other_gaze * (-1, 1, 1))
    return (head + other_head * (-1, 1)) / 2, np.degrees(mean_gaze)
