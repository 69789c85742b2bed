"""A rosbag of the headset's topics, read without ROS."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gaze_ros.core.bags import reading
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import seconds
from gaze_ros.core.samples import GazeRay
from gaze_ros.xr.messages import HAND_TOPICS, HEAD_TOPIC, OBJECTS_TOPIC, TOPICS, Feed
from gaze_ros.xr.tracker import XRConfig, XRGazeTracker

_TYPES = dict.fromkeys(HAND_TOPICS, "geometry_msgs/msg/PoseArray") | {
    HEAD_TOPIC: "geometry_msgs/msg/PoseStamped",
    OBJECTS_TOPIC: "vision_msgs/msg/Detection3DArray",
}
# Bad messages now and then cost their own rows. This many in a row are a wrong convention.
_MOST_REFUSED = 60


def headset_messages(path: Path) -> Iterator[tuple[str, Any]]:
    """Each with its name among TOPICS, as they were recorded."""
    with reading(path) as reader:
        heads = {c.topic for c in reader.connections if c.topic.endswith(HEAD_TOPIC) and c.msgcount}
        if len(heads) != 1:
            raise InputError(f"{path} has {len(heads)} topics called {HEAD_TOPIC}: record one")
        prefix = heads.pop().removesuffix(HEAD_TOPIC)
        wanted = [c for c in reader.connections if c.topic.removeprefix(prefix) in TOPICS]
        for connection, _, raw in reader.messages(wanted):
            topic = connection.topic.removeprefix(prefix)
            if connection.msgtype != _TYPES[topic]:
                raise InputError(f"{path}: {topic} is {connection.msgtype}: use {_TYPES[topic]}")
            yield topic, reader.deserialize(raw, connection.msgtype)


def rays_of_bag(path: Path, config: XRConfig) -> Iterator[tuple[float, GazeRay | None]]:
    """For each head pose its stamp and, unless it is late or unusable, its ray."""
    feed, refused, rays = Feed(XRGazeTracker(config)), dict.fromkeys(TOPICS, 0), 0
    for topic, message in headset_messages(path):
        ray, stamp = None, seconds(message.header)
        try:
            feed.take(topic, message)
            if topic == HEAD_TOPIC and feed.tracker.stamp == stamp:
                ray, rays = feed.tracker.step(), rays + 1
            refused[topic] = 0
        except InputError as error:
            refused[topic], problem = refused[topic] + 1, f"{path}, {topic}: {error}"
            if refused[topic] > _MOST_REFUSED:
                raise InputError(problem) from error
        if topic == HEAD_TOPIC:
            yield stamp, ray
    if any(refused.values()) and max(refused.values()) >= rays / 2:
        raise InputError(problem)
