"""visitor_node: a rendered visitor, as Pepper's camera would see them while its head turns."""

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import inverse, moved
from gaze_ros.robots.pepper.head import (
    CAMERA_FRAME,
    FACE,
    HEAD_FRAME,
    HEAD_FROM_CAMERA,
    TORSO_FRAME,
)
from gaze_ros.ros.camera_output import CameraOutput
from gaze_ros.ros.frames import NEWEST_LATCHED, STATIC_TF, Frames, link_message
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.running import now, run
from gaze_ros.sim.person import Person
from gaze_ros.sim.renderer import Lighting, Renderer
from gaze_ros.sim.sensor import PEPPER_VGA, d435_colour
from gaze_ros.sim.visit import Visit, draw_jumper
from gaze_ros.vision.sources.frame import Frame

_PERIOD_S = 0.1
_PERSON_SEED = (900, 1)  # In no training set.
_WALL_RGB = (176, 172, 160)


class VisitorNode(Node):
    """`visitor/doing` is for people and tests: no other node reads it."""

    def __init__(self) -> None:
        super().__init__("visitor_node")
        self._visit, self._rng, self._problem = Visit(), np.random.default_rng(0), ""
        self._renderer, self._person = (
            Renderer(),
            Person.random(np.random.default_rng(_PERSON_SEED)).without_shoulders(),
        )
        self._wall = np.full((PEPPER_VGA.height, PEPPER_VGA.width, 3), _WALL_RGB, np.uint8)
        self._frames = Frames(self, TORSO_FRAME)
        self._camera = CameraOutput(self, CAMERA_FRAME, depth=False)
        self._doing = self.create_publisher(String, "visitor/doing", 10)
        mount = link_message(Header(frame_id=HEAD_FRAME), CAMERA_FRAME, HEAD_FROM_CAMERA)
        self._fixed = self.create_publisher(TFMessage, STATIC_TF, NEWEST_LATCHED)
        self._fixed.publish(TFMessage(transforms=[mount]))
        every(self, _PERIOD_S, self._film)
        Health(self, lambda: Report([self._problem], summary="simulated"))

    def _film(self) -> None:
        stamp = now(self)
        try:
            torso_from_head = self._frames.tree.lookup(TORSO_FRAME, HEAD_FRAME, stamp)
        except InputError:
            self._problem = "tf has no head: start pepper_node with `publish_head`"
            return
        self._problem = ""
        posture = self._visit.step(_PERIOD_S, moved(torso_from_head, FACE))
        camera_from_torso = inverse(torso_from_head @ HEAD_FROM_CAMERA)
        pose = posture.pose(self._person, camera_from_torso)
        rgb = self._renderer.draw(PEPPER_VGA, [pose], Lighting.room(), self._wall)
        draw_jumper(rgb, PEPPER_VGA, camera_from_torso, posture)
        frame = Frame(d435_colour(rgb, self._rng), stamp, "visitor", 0)
        self._camera.publish(frame, PEPPER_VGA, round(stamp * 1e9))
        self._doing.publish(String(data=self._visit.doing))


def main() -> None:
    run(VisitorNode)
