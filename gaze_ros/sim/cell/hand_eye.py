"""Calibrating the cell's cameras as a lab would: from pictures of a marker in the gripper."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from transforms3d.euler import euler2mat
from transforms3d.quaternions import mat2quat

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.geometry import frame_along
from gaze_ros.core.transforms import moved, rigid
from gaze_ros.intent.camera_calibration import marker_picture
from gaze_ros.robots.franka.arm import JOINTS
from gaze_ros.robots.franka.kinematics import Kinematics
from gaze_ros.sim.cell.franka import SimulatedFranka
from gaze_ros.sim.cell.model import add_decoration, cell_spec
from gaze_ros.sim.cell.views import Views, prepare_for_views
from gaze_ros.sim.sensor import D435_720P, d435_colour

MARKER_SIDE = 0.09
_HAND_FROM_TCP = rigid(None, (0, 0, 0.1034))


def marker_pictures(
    base_from_camera: Array, rng: np.random.Generator
) -> Iterator[tuple[Picture, Array]]:
    """Endless pictures from a camera, each with the arm's joints. The card faces it roughly."""
    facing = np.diag([1.0, -1.0, -1.0]) @ -base_from_camera[:3, 2]
    tcp_from_card = rigid(
        frame_along(facing), (0.13, 0.02, 0) if facing[2] < -0.5 else (0.01, 0, 0.08)
    )
    spec = cell_spec([])
    _hold_card(spec, _HAND_FROM_TCP @ tcp_from_card)
    prepare_for_views(spec, (2560, 1440))  # Drawn twice as large, for smooth edges.
    franka = SimulatedFranka(spec.compile())
    kinematics, views = Kinematics(franka.arm), Views(franka.model)
    try:
        while True:
            card = moved(base_from_camera, rng.uniform((-0.2, -0.1, 0.4), (0.2, 0.1, 0.7)))
            rotation = euler2mat(*rng.uniform(-0.45, 0.45, 3)) @ np.diag([1.0, -1.0, -1.0])
            tcp = rigid(rotation, card - rotation @ tcp_from_card[:3, 3])
            if card[2] > 0.1 and (joints := kinematics.solve_from_above(tcp)) is not None:
                franka.data.qpos[:JOINTS] = joints
                rgb, _ = views.room(
                    franka.data.qpos, D435_720P.scaled(2, 2560, 1440), base_from_camera
                )
                yield (
                    d435_colour(
                        cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), rng
                    ),
                    joints,
                )
    finally:
        views.close()


def _hold_card(spec: Any, hand_from_card: Array) -> None:
    cells, side = marker_picture(cell_px=1), MARKER_SIDE / 6
    card = spec.body("hand").add_body(
        pos=hand_from_card[:3, 3], quat=mat2quat(hand_from_card[:3, :3])
    )
    for (row, column), shade in np.ndenumerate(cells / 255):
        position = (column - 3.5) * side, (3.5 - row) * side, 0
        add_decoration(card, "box", (side, side, 1e-4), pos=position, rgba=(shade, shade, shade, 1))
