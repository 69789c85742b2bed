"""The simulated cell's cameras, and its operator, on a thread of their own."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from hri_msgs.msg import IdsList
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection3D

from gaze_ros.core.arrays import Array
from gaze_ros.ros.arm_state import ArmState
from gaze_ros.ros.camera_output import OPTICAL_FRAME, CameraOutput
from gaze_ros.ros.conversion import image_message, time_message
from gaze_ros.ros.detections import proposal_of
from gaze_ros.ros.frames import NEWEST_LATCHED
from gaze_ros.sim.actor import Posture
from gaze_ros.sim.cell import layout
from gaze_ros.sim.cell.operator import Operator, Shown
from gaze_ros.sim.cell.views import Views
from gaze_ros.sim.person import Person
from gaze_ros.sim.sensor import D435_720P, d435_colour, d435_depth
from gaze_ros.vision.sources.frame import Frame

TABLE_CAMERA, TABLE_FRAME = "table_camera", "table_camera_color_optical_frame"
_FACE_EVERY_S, _TABLE_EVERY_S, _VIEW_EVERY_S = 0.1, 0.5, 0.18
_PERSON_SEED = (900, 2)  # In no training set.


class CellCameras:
    """A D435 before the person, one above the table, and an onlooker's view."""

    def __init__(
        self, node: Node, model: Any, operator: Operator, state: tuple[Array, Array]
    ) -> None:
        self.state = state
        """MuJoCo's joint positions, and where the operator's object is. The physics sets it."""
        self._node, self._model, self._operator = node, model, operator
        self._shown, self._arm = Shown(), ArmState(node)
        self._face = CameraOutput(node, OPTICAL_FRAME)
        self._table = CameraOutput(node, TABLE_FRAME, namespace=f"{TABLE_CAMERA}/")
        self._view = node.create_publisher(Image, "cell/image", 1)
        node.create_subscription(IdsList, "selection/operator", self._on_operator, NEWEST_LATCHED)
        node.create_subscription(
            Detection3D, "selection/proposal", self._on_proposal, NEWEST_LATCHED
        )
        self._rng, self._stopping = np.random.default_rng(0), threading.Event()
        self.running = ThreadPoolExecutor(1).submit(self._run)

    def stop(self) -> None:
        """Wait for the thread, which uses the publishers."""
        self._stopping.set()
        self.running.exception()

    def _on_operator(self, message: IdsList) -> None:
        self._shown.has_control = bool(message.ids)

    def _on_proposal(self, message: Detection3D) -> None:
        self._shown.proposal = proposal_of(message, np.eye(4)) if message.id else None

    def _run(self) -> None:
        person = Person.random(np.random.default_rng(_PERSON_SEED)).without_shoulders()
        views = Views(self._model, person)
        periods = {
            self._film_face: _FACE_EVERY_S,
            self._film_table: _TABLE_EVERY_S,
            self._film_cell: _VIEW_EVERY_S,
        }
        due = dict.fromkeys(periods, time.monotonic())
        try:
            while not self._stopping.wait(max(min(due.values()) - time.monotonic(), 0)):
                film = min(due, key=due.__getitem__)
                due[film] = max(due[film] + periods[film], time.monotonic())
                if film == self._film_face:
                    # By the frame, so that on a slow machine the person slows and does not jump.
                    self._shown.arm_busy = self._arm.moving
                    posture = self._operator.step(_FACE_EVERY_S, self._shown, self.state[1])
                film(views, posture, self._node.get_clock().now().nanoseconds)
        finally:
            views.close()

    def _film_face(self, views: Views, posture: Posture, stamp_ns: int) -> None:
        self._film(self._face, layout.face_camera(layout.DEMO_DISTANCE), views, posture, stamp_ns)

    def _film_table(self, views: Views, _: Posture, stamp_ns: int) -> None:
        self._film(self._table, layout.table_camera(), views, None, stamp_ns)

    def _film(
        self,
        output: CameraOutput,
        pose: Array,
        views: Views,
        posture: Posture | None,
        stamp_ns: int,
    ) -> None:
        rgb, metres = views.room(self.state[0], D435_720P, pose)
        if posture:
            views.add_head(rgb, metres, posture, D435_720P, pose)
        depth = d435_depth(metres[::2, ::2] if posture else metres, self._rng)
        output.publish(Frame(d435_colour(rgb, self._rng), 0, "cell", 0, depth), D435_720P, stamp_ns)

    def _film_cell(self, views: Views, posture: Posture, stamp_ns: int) -> None:
        if self._view.get_subscription_count():
            rgb, metres = views.room(
                self.state[0], layout.ONLOOKER, layout.onlooker(), handsome=True
            )
            views.add_head(rgb, metres, posture, layout.ONLOOKER, layout.onlooker())
            self._view.publish(image_message(Header(stamp=time_message(stamp_ns)), rgb))
