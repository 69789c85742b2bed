"""What a recording holds, and playing back the results in one."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from hri_msgs.msg import IdsList
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.vision.sources.bag import colour_topics, reading
from gaze_ros.vision.sources.choose import is_bag
from gaze_ros.vision.sources.messages import COLOUR_TOPIC, DEPTH_TOPIC, INFO_TOPIC
from gaze_ros.vision.sources.pacing import Pace

RESULTS: dict[str, Any] = {
    "gaze/rays": Detection3DArray,
    "gaze/raw_rays": Detection3DArray,
    "gaze/markers": MarkerArray,
    "/humans/faces/tracked": IdsList,
    "/tf": TFMessage,
}
"""The only topics, beside a camera's and /tf_static, that a bag is allowed to play."""

CONTEXT: dict[str, Any] = {
    INFO_TOPIC: CameraInfo,
    "faces/detections": Detection2DArray,
    "/diagnostics": DiagnosticArray,
}
PICTURES: dict[str, Any] = {COLOUR_TOPIC: Image, DEPTH_TOPIC: Image}
STATIC_TF, LATCHED = (
    "/tf_static",
    QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL),
)


class ResultReplay:
    """Publishes a bag's fixed transforms at once, and its results on request."""

    def __init__(self, node: Node, path: Path) -> None:
        """`path` need not be a bag: then there is nothing to publish."""
        self._path = path
        self._publishers: dict[str, Any] = {}
        if not (path.exists() and is_bag(path)):
            return
        with reading(path) as reader:
            if reader.is2 and (static := [c for c in reader.connections if c.topic == STATIC_TF]):
                publisher = node.create_publisher(TFMessage, STATIC_TF, LATCHED)
                for _, _, raw in reader.messages(static):
                    publisher.publish(bytes(raw))
            types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
            if reader.is2 and not colour_topics(types):
                self._publishers = {
                    stored: node.create_publisher(kind, topic, 100)
                    for topic, kind in RESULTS.items()
                    for stored in types
                    if stored.endswith(f"/{topic.lstrip('/')}") and types[stored] == type_name(kind)
                }

    @property
    def has_only_results(self) -> bool:
        """Whether the bag has rays, but not the pictures to work them out again."""
        return any(topic.endswith("gaze/rays") for topic in self._publishers)

    def play(self, speed: float, tick: Callable[[int], None]) -> Iterator[None]:
        """Publish one message a step, at the recorded pace. `tick` gets each recorded time."""
        pace = Pace(speed)
        with reading(self._path) as reader:
            wanted = [c for c in reader.connections if c.topic in self._publishers]
            for connection, stamp_ns, raw in reader.messages(wanted):
                pace.wait_for(stamp_ns / 1e9)
                tick(stamp_ns)
                yield self._publishers[connection.topic].publish(bytes(raw))


def type_name(kind: Any) -> str:
    """A message class's name in a bag."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
