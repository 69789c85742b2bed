"""Fitting camera to robot from a marker that the gripper holds.

In each pose i the camera sees the marker at c_i, and the arm reports its hand's pose H_i. The
marker sits at an unknown point m of the hand, so base_from_camera c_i = H_i m.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import moved, rigid

LEAST_POSES, MOST_POSES = 6, 200
MARKER_ID = 0
_MARKERS = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_LEAST_SPREAD, _LEAST_TURN = 0.03, math.radians(8)
_WORST_HELD_OUT = 0.02
_ROUNDS = 100


@dataclass(frozen=True)
class CameraFit:
    """A camera's pose, and how well it predicts each point that was left out of a fit."""

    base_from_camera: Array
    held_out: Array


def marker_picture(cell_px: int = 100) -> Picture:
    """The marker, in grey: a black square of six cells in a white border of one."""
    square = cv2.aruco.generateImageMarker(_MARKERS, MARKER_ID, 6 * cell_px)
    return np.pad(square, cell_px, constant_values=255)


def locate_marker(camera: Camera, picture: Picture, side: float) -> Array | None:
    """The centre of the marker, whose black square has this side, in the camera's frame."""
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    corners, ids, _ = cv2.aruco.ArucoDetector(_MARKERS, settings).detectMarkers(picture)
    found = [] if ids is None else np.flatnonzero(np.ravel(ids) == MARKER_ID).tolist()
    if len(found) != 1:
        return None
    square = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * side / 2
    pixels = corners[found[0]].reshape(4, 2).astype(float)
    distortion = np.array(camera.distortion or (0.0,) * 4)
    solved, _, centre = cv2.solvePnP(square, pixels, camera.matrix, distortion)
    return centre.ravel() if solved else None


def fit_camera(seen: Array, hands: Array) -> CameraFit:
    """`seen` is (n, 3). `hands` is (n, 4, 4), or the marker's own positions (n, 3) if known."""
    if not LEAST_POSES <= len(seen) <= MOST_POSES:
        raise InputError(f"there are {len(seen)} poses: give {LEAST_POSES} to {MOST_POSES}")
    if np.linalg.svd(seen - seen.mean(axis=0))[1][1] < _LEAST_SPREAD * math.sqrt(len(seen)):
        raise InputError(
            "the points lie along one line, which leaves the camera free to turn about it: "
            "spread them by 10 cm or more each way"
        )
    if hands.ndim == 3:
        turns = (hands[:, :3, :3] - hands[:, :3, :3].mean(axis=0)).reshape(-1, 3)
        if np.linalg.svd(turns)[1][2] < _LEAST_TURN * math.sqrt(len(seen)):
            raise InputError(
                "the hand hardly turned, so the marker's place in it is unknown: turn the wrist by "
                "20° or more, about two axes"
            )
    errors = []
    for one in np.eye(len(seen), dtype=bool):
        base_from_camera, marker = _solve(seen[~one], hands[~one])
        miss = moved(base_from_camera, seen[one]) - _marker_positions(hands[one], marker)
        errors.append(np.linalg.norm(miss))
    if np.mean(errors) > _WORST_HELD_OUT:
        raise InputError(
            f"the points disagree by {1000 * np.mean(errors):.0f} mm, most of all number "
            f"{np.argmax(errors) + 1}: check the units, the marker's size and that it cannot slip"
        )
    return CameraFit(_solve(seen, hands)[0], np.array(errors))


def _marker_positions(hands: Array, marker: Array) -> Array:
    return hands[:, :3, :3] @ marker + hands[:, :3, 3] if hands.ndim == 3 else hands


def _solve(seen: Array, hands: Array) -> tuple[Array, Array]:
    """Alternates between the best rotation for a marker, and the best marker for a rotation."""
    marker, spread = np.zeros(3), seen - seen.mean(axis=0)
    for _ in range(_ROUNDS):
        positions = _marker_positions(hands, marker)
        left, _, right = np.linalg.svd((positions - positions.mean(axis=0)).T @ spread)
        rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right  # Kabsch, 1976.
        if hands.ndim == 2:
            break
        centred = hands - hands.mean(axis=0)
        misses = (spread @ rotation.T - centred[:, :3, 3]).ravel()
        earlier, marker = (
            marker,
            np.linalg.lstsq(centred[:, :3, :3].reshape(-1, 3), misses, rcond=None)[0],
        )
        if math.dist(earlier, marker) < 1e-7:
            break
    return rigid(rotation, positions.mean(axis=0) - rotation @ seen.mean(axis=0)), marker
