"""pepper_node: engagement in; a greeting, a turned head and lit eyes out."""

import math
import time
from dataclasses import asdict, dataclass, replace

from geometry_msgs.msg import PointStamped
from hri_msgs.msg import IdsList
from rclpy.node import Node
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage

from gaze_ros.core.config import setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import seconds
from gaze_ros.core.transforms import moved
from gaze_ros.robots.pepper.greeter import Greeter, GreeterConfig
from gaze_ros.robots.pepper.head import HEAD_FRAME, TORSO_FRAME, Angles, torso_from_head
from gaze_ros.robots.pepper.naoqi import Naoqi, NaoqiConfig
from gaze_ros.robots.pepper.speech import plain
from gaze_ros.ros.conversion import header_at
from gaze_ros.ros.frames import Frames, link_message
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.inputs import Input, InputConfig
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import check_fresh, now, run, simulated_time

_FRESH_S, _ATTENTION_GONE_S = 1.0, 3.0


@dataclass(frozen=True, kw_only=True)
class PepperNodeConfig(InputConfig, GreeterConfig, NaoqiConfig):
    """pepper_node's parameters."""

    via: str = setting(
        "qi", "libqi, or the topics of a running naoqi_driver2.", choices=("qi", "topics")
    )
    publish_head: bool = setting(False, "Publish tf from torso to Head, if no driver does.")


class PepperNode(Node):
    """No callback waits for the robot."""

    def __init__(self) -> None:
        super().__init__("pepper_node")
        self._config = config = declare_config(self, PepperNodeConfig)
        if simulated_time(self) and (config.robot or config.via == "topics"):
            raise InputError("a replay must not drive the robot: leave `robot` and `via` unset")
        self._frames, self._heard = Frames(self, TORSO_FRAME), -math.inf
        self._tf = self.create_publisher(TFMessage, "/tf", 10)
        self._heard_said = self.create_publisher(String, "pepper/stand_in/said", 10)
        self._stand_in = None
        if config.via == "topics":
            from gaze_ros.ros.naoqi_topics import NaoqiTopics

            self._body: Naoqi | NaoqiTopics = NaoqiTopics(self, self._frames)
        else:
            if not config.robot:
                from gaze_ros.sim.naoqi import StandIn

                self._stand_in = StandIn(self._on_stand_in)
                config = replace(config, robot=self._stand_in.url)
            self._body = Naoqi(config, self._on_head)
        self._greeter = Greeter(config, self._body)
        self._engaged, self._eyes, self._say = (
            Input(self, kind, topic, callback, config, "start attention_node", depth=10)
            for kind, topic, callback in (
                (IdsList, "attention/engaged", self._on_engaged),
                (PointStamped, "attention/eyes", self._on_eyes),
                (String, "pepper/say", self._on_say),
            )
        )
        every(self, 0.25, self._relax_if_attention_is_gone)
        Health(self, self._report)

    def close(self) -> None:
        self._body.close()
        if self._stand_in:
            self._stand_in.close()

    def _on_engaged(self, message: IdsList) -> None:
        self._check_fresh(message.header)
        self._heard, served = time.monotonic(), self._greeter.served
        self._greeter.serve(served if served in message.ids else next(iter(message.ids), None))

    def _on_eyes(self, message: PointStamped) -> None:
        self._check_fresh(message.header)
        point = message.point.x, message.point.y, message.point.z
        if not math.isfinite(sum(point)):
            raise InputError("it holds NaN or infinity: fix its publisher")
        if self._config.turn_head:
            self._greeter.face(moved(self._frames.from_header(message.header), point))

    def _on_say(self, message: String) -> None:
        self._body.say(plain(message.data))

    def _check_fresh(self, header: Header) -> None:
        """A message with no stamp, as from `ros2 topic pub`, counts as fresh."""
        check_fresh(self, seconds(header) or now(self), _FRESH_S)

    def _relax_if_attention_is_gone(self) -> None:
        if time.monotonic() - self._heard > _ATTENTION_GONE_S:
            self._greeter.serve(None)

    def _on_head(self, angles: Angles) -> None:
        if self._config.publish_head:
            header = header_at(now(self), TORSO_FRAME)
            link = link_message(header, HEAD_FRAME, torso_from_head(angles))
            self._tf.publish(TFMessage(transforms=[link]))

    def _on_stand_in(self, method: str, *arguments: object) -> None:
        if method == "say":
            self.get_logger().info(f"the stand-in says: {arguments[0]}")
            self._heard_said.publish(String(data=str(arguments[0])))

    def _report(self) -> Report:
        warnings = [self._engaged.problem(), self._eyes.fault, self._say.fault, *self._body.limits]
        values = {"serving": self._greeter.served or "", "parameters": asdict(self._config)}
        summary = "connected to a stand-in" if self._stand_in else "connected"
        return Report([self._body.problem], warnings, values, summary)


def main() -> None:
    run(PepperNode)
