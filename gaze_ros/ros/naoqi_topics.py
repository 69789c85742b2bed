"""A `Body` through naoqi_driver2's topics. They cannot light the eyes or pause awareness."""

import math
from contextlib import suppress

from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_msgs.msg import String

from gaze_ros.core.errors import InputError
from gaze_ros.robots.pepper.head import HEAD_FRAME, JOINTS, Angles
from gaze_ros.robots.pepper.posture import HEAD_SPEED
from gaze_ros.ros.frames import Frames
from gaze_ros.ros.running import now


class NaoqiTopics:
    """`frames` works in the torso's frame."""

    def __init__(self, node: Node, frames: Frames) -> None:
        self._node, self._frames = node, frames
        # What a frozen driver has not taken within a second, it never gets.
        fresh = QoSProfile(depth=10, lifespan=Duration(seconds=1))
        self._speech = node.create_publisher(String, "/speech", fresh)
        self._joints = node.create_publisher(JointAnglesWithSpeed, "/joint_angles", fresh)
        self._earlier: Angles | None = None
        self.limits: list[str] = []

    @property
    def problem(self) -> str:
        """Why the robot cannot be reached, or ""."""
        heard = self._speech.get_subscription_count()
        return "" if heard else "nothing subscribes to /speech: start naoqi_driver2"

    def say(self, words: str) -> bool:
        if words:
            self._speech.publish(String(data=words))
        return not self.problem

    def attend(self, angles: Angles | None) -> None:
        with suppress(InputError):
            if angles and self._earlier is None:
                head = self._frames.tree.lookup(self._frames.frame, HEAD_FRAME, now(self._node))
                x, y, z = head[:3, 0]
                self._earlier = math.atan2(y, x), -math.asin(z)
            if angles:
                self._turn(angles)

    def relax(self) -> None:
        if self._earlier:
            self._turn(self._earlier)
        self._earlier = None

    def close(self) -> None:
        """Restore the head."""
        self.relax()
        for publisher in (self._speech, self._joints):
            publisher.wait_for_all_acked(Duration(seconds=1))

    def _turn(self, angles: Angles) -> None:
        self._joints.publish(
            JointAnglesWithSpeed(joint_names=JOINTS, joint_angles=list(angles), speed=HEAD_SPEED)
        )
