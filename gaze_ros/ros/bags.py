"""What a recording holds, and playing back the results in one."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from hri_msgs.msg import IdsList
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image, Joy
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray, Detection3D, Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.core.bags import reading
from gaze_ros.core.files import is_bag
from gaze_ros.core.headers import nanoseconds
from gaze_ros.ros.bag_writer import type_name
from gaze_ros.ros.frames import LATCHED, STATIC_TF
from gaze_ros.ros.headset import KINDS as HEADSET
from gaze_ros.vision.sources.bag import colour_topics
from gaze_ros.vision.sources.messages import COLOUR_TOPIC, DEPTH_TOPIC, INFO_TOPIC
from gaze_ros.vision.sources.pacing import Pace
from gaze_ros.xr.messages import HEAD_TOPIC

RESULTS: dict[str, Any] = {
    "gaze/rays": Detection3DArray,
    "gaze/raw_rays": Detection3DArray,
    "gaze/markers": MarkerArray,
    "/humans/faces/tracked": IdsList,
    "/tf": TFMessage,
    "scene/objects": Detection3DArray,
    "selection/operator": IdsList,
    "pick_place/state": String,
    "joy": Joy,
}
"""The only topics, beside a camera's, a headset's and /tf_static, that a bag is allowed to play."""

_PEOPLE = ("face_", "gaze_")
RECORDED_OPERATOR = "selection/recorded_operator"
_PLAYED_AS = {"selection/operator": RECORDED_OPERATOR}
_ONLY_UNDER_ITS_CLOCK = ("scene/objects", "selection/operator", "pick_place/state", "joy")

CONTEXT: dict[str, Any] = {
    INFO_TOPIC: CameraInfo,
    "faces/detections": Detection2DArray,
    "selection/proposal": Detection3D,
    "selection/confirmed": Detection3D,
    "pick_place/moved": Detection3D,
    "attention/engaged": IdsList,
    "xr/attended_hand": String,
    "/diagnostics": DiagnosticArray,
    **HEADSET,
}
PICTURES: dict[str, Any] = {COLOUR_TOPIC: Image, DEPTH_TOPIC: Image}


class ResultReplay:
    """Publishes a bag's fixed transforms at once, and its results on request."""

    def __init__(self, node: Node, path: Path, *, clock: bool, even_with_pictures: bool) -> None:
        """`path` need not be a bag: then there is nothing to publish."""
        self._path, self.is_worn = path, False
        self._publishers: dict[str, Any] = {}
        self._links: Iterator[list[Any]] = iter(())
        self._frames_reach = 0
        if not (path.exists() and is_bag(path)):
            return
        with reading(path) as reader:
            if reader.is2 and (static := [c for c in reader.connections if c.topic == STATIC_TF]):
                publisher = node.create_publisher(TFMessage, STATIC_TF, LATCHED)
                for _, _, raw in reader.messages(static):
                    publisher.publish(bytes(raw))
            types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
            self.is_worn = worn = not even_with_pictures and any(
                topic.endswith(HEAD_TOPIC) for topic in types
            )
            if reader.is2 and (even_with_pictures or worn or not colour_topics(types)):
                self._publishers = {
                    stored: node.create_publisher(kind, _PLAYED_AS.get(topic, topic), 100)
                    for topic, kind in (HEADSET if worn else RESULTS).items()
                    if clock or topic not in _ONLY_UNDER_ITS_CLOCK
                    for stored in types
                    if stored.endswith(f"/{topic.lstrip('/')}") and types[stored] == type_name(kind)
                }
            if reader.is2 and clock and "/tf" in types and not self.has_rays:
                self._tf = node.create_publisher(TFMessage, "/tf", 100)
                self._links = self._moving_links()

    @property
    def has_rays(self) -> bool:
        """Whether there are recorded rays to play, or a headset's poses to make them from."""
        return bool(self._rays())

    def is_heard(self, listeners: int) -> bool:
        """Whether this many subscribe to the rays."""
        return all(publisher.get_subscription_count() >= listeners for publisher in self._rays())

    def _rays(self) -> list[Any]:
        return [
            p for topic, p in self._publishers.items() if topic.endswith(("gaze/rays", HEAD_TOPIC))
        ]

    def publish_frames_until(self, stamp_ns: int) -> None:
        """A bag's moving frames, to go with its pictures. One sample beyond lets tf interpolate."""
        while self._frames_reach <= stamp_ns and (links := next(self._links, None)):
            self._frames_reach = nanoseconds(links[0].header)
            self._tf.publish(TFMessage(transforms=links))

    def _moving_links(self) -> Iterator[list[Any]]:
        """All but people's, which are worked out again."""
        with reading(self._path) as reader:
            for _, _, raw in reader.messages([c for c in reader.connections if c.topic == "/tf"]):
                every = deserialize_message(bytes(raw), TFMessage).transforms
                if links := [t for t in every if not t.child_frame_id.startswith(_PEOPLE)]:
                    yield links

    def play(self, speed: float, tick: Callable[[int], None]) -> Iterator[None]:
        """Publish one message a step, at the recorded pace. `tick` gets each recorded time."""
        pace, unheard = Pace(speed), set(self._publishers)
        with reading(self._path) as reader:
            wanted = [c for c in reader.connections if c.topic in self._publishers]
            for connection, stamp_ns, raw in reader.messages(wanted):
                pace.wait_for(stamp_ns / 1e9)
                tick(stamp_ns)
                publisher = self._publishers[connection.topic]
                yield publisher.publish(bytes(raw))
                if connection.topic in unheard:  # A listener may find us after we found it.
                    unheard.remove(connection.topic)
                    publisher.wait_for_all_acked(Duration(seconds=5))
