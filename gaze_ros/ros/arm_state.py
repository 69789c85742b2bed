"""Following `pick_place/state`."""

import math

from rclpy.node import Node
from std_msgs.msg import String

from gaze_ros.robots.franka.states import IDLE, STEPS
from gaze_ros.ros.running import now

TOPIC = "pick_place/state"
_BELIEVED_S = 2.0


class ArmState:
    """With no arm, or once its node has gone quiet, it is idle."""

    def __init__(self, node: Node) -> None:
        self._node, self._state, self._heard = node, IDLE, -math.inf
        node.create_subscription(String, TOPIC, self._receive, 10)

    @property
    def name(self) -> str:
        """The state."""
        return self._state if abs(now(self._node) - self._heard) < _BELIEVED_S else IDLE

    @property
    def moving(self) -> bool:
        """Whether a pick is under way."""
        return self.name in STEPS

    def _receive(self, message: String) -> None:
        self._state, self._heard = message.data, now(self._node)
