"""A subscription that keeps only the newest message, and can say why none comes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import InputError
from gaze_ros.ros.health import every
from gaze_ros.vision.sources.messages import COMPRESSED

_SILENT_AFTER_S, _DISCOVERY_S = 3.0, 7.0
_MATCH_EVERY_S = 0.25
START_A_CAMERA = "start a camera, or put this node in its namespace (camera:=none namespace:=...)"


@dataclass(frozen=True, kw_only=True)
class InputConfig(Config):
    """How a node subscribes."""

    reliability: str = setting(
        "auto",
        "The inputs' QoS. `auto` is reliable unless a publisher is best effort.",
        choices=("auto", "reliable", "best_effort"),
    )


@dataclass(frozen=True, kw_only=True)
class CameraInputConfig(InputConfig):
    """How a node subscribes to pictures."""

    compressed: bool = setting(False, "Take image_transport's compressed topics, as over Wi-Fi.")


class Input:
    """One topic. An InputError from `callback` becomes its problem, and the node carries on."""

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        callback: Callable[[Any], None],
        config: InputConfig,
        remedy: str,
        *,
        depth: int = 1,
        raw: bool = False,
    ) -> None:
        """`remedy` says what to start if nothing publishes the topic."""
        self._node, self._kind, self._topic, self._depth = node, kind, topic, depth
        self._callback, self._remedy, self._raw = callback, remedy, raw
        self._made = self._heard = time.monotonic()
        self.fault = ""
        """Why the last message was refused, or ""."""
        self._subscribe(reliable=config.reliability != "best_effort")
        if config.reliability == "auto":
            every(node, _MATCH_EVERY_S, self._match_publishers)

    @property
    def name(self) -> str:
        """The topic, after namespaces and remapping."""
        return str(self._subscription.topic_name)

    def problem(self) -> str:
        """What is wrong and what to do about it, or ""."""
        if time.monotonic() < max(self._heard + _SILENT_AFTER_S, self._made + _DISCOVERY_S):
            return self.fault
        if self._kind is Image and self._only_compressed():
            return f"{self.name} is published only compressed: set `compressed` to true"
        if not self._node.count_publishers(self.name):
            return f"{self.name} is silent, and nothing publishes it: {self._remedy}"
        if self._reliable and self._best_effort_publisher():
            return (
                f"{self.name} has a QoS mismatch: its publisher is best effort and this node asks "
                "for reliable, so set the parameter `reliability` to auto"
            )
        lost = ", and start it with gaze_ros's config/fastdds.xml" if self._kind is Image else ""
        return f"{self.name} is silent, though it has a publisher: check that node{lost}"

    def _subscribe(self, *, reliable: bool) -> None:
        # Reliable where possible: by best effort, Fast DDS's defaults lose every large picture.
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=self._depth, reliability=policy)
        self._reliable = reliable
        self._subscription = self._node.create_subscription(
            self._kind, self._topic, self._receive, qos, raw=self._raw
        )

    def _receive(self, message: Any) -> None:
        self._heard = time.monotonic()
        try:
            self._callback(message)
            self.fault = ""
        except InputError as error:
            self.fault = f"{self.name}: {error}"

    def _only_compressed(self) -> bool:
        count = self._node.count_publishers
        return not count(self.name) and any(count(self.name + end) for end in COMPRESSED.values())

    def _best_effort_publisher(self) -> bool:
        return any(
            publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
            for publisher in self._node.get_publishers_info_by_topic(self.name)
        )

    def _match_publishers(self) -> None:
        silent = time.monotonic() - self._heard > _MATCH_EVERY_S
        if silent and self._reliable == self._best_effort_publisher():
            self._node.destroy_subscription(self._subscription)
            self._subscribe(reliable=not self._reliable)


def picture_input(
    node: Node, topic: str, callback: Callable[[Any], None], config: CameraInputConfig, remedy: str
) -> Input:
    """Colour or depth, raw or compressed."""
    if not config.compressed:
        return Input(node, Image, topic, callback, config, remedy)
    name = node.resolve_topic_name(topic) + COMPRESSED[topic]
    return Input(node, CompressedImage, name, callback, config, remedy)
