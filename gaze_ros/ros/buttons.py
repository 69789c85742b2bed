"""A joystick's or a pedal's buttons."""

from collections.abc import Callable, Mapping

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Joy

from gaze_ros.core.headers import seconds
from gaze_ros.ros.running import now

_FRESH_S = 0.5


class Buttons:
    """Calls an action, with the press's stamp, as its button goes down."""

    def __init__(
        self,
        node: Node,
        actions: Mapping[int, Callable[[float], None]],
        *,
        even_stale: bool = False,
    ) -> None:
        """A stale press, as from a bag, does nothing unless it is safe `even_stale`."""
        self._node, self._actions, self._even_stale = node, actions, even_stale
        self._down: set[int] = set()
        self.problem = ""
        """Why the last press was ignored, or ""."""
        node.create_subscription(Joy, "joy", self._receive, qos_profile_sensor_data)

    def _receive(self, message: Joy) -> None:
        stamp = seconds(message.header)
        earlier, self._down = self._down, {k for k, value in enumerate(message.buttons) if value}
        for button in (self._down - earlier) & self._actions.keys():
            if self._even_stale or abs(now(self._node) - stamp) <= _FRESH_S:
                self.problem = ""
                self._actions[button](stamp)
            else:
                self.problem = "a press on `joy` was stale: stamp it, and check the clocks"
