"""Rosbags, read without ROS."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gaze_ros.core.bags import reading
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import nanoseconds, seconds
from gaze_ros.vision.sources import messages
from gaze_ros.vision.sources.frame import Frame, Frames, Source

_PICTURE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_NOT_COLOUR = ("depth", "infra", "gaze/image", "/humans/")


def colour_topics(types: Mapping[str, str]) -> list[str]:
    """The topics that hold a camera's own pictures, given each topic's type."""
    return [
        topic
        for topic, kind in types.items()
        if kind in _PICTURE_TYPES
        and not any(word in topic for word in _NOT_COLOUR)
        and not (topic.endswith("/compressed") and topic.removesuffix("/compressed") in types)
    ]


@dataclass(frozen=True)
class CameraTopics:
    """One camera's three topics."""

    colour: str
    info: str
    depth: str

    @classmethod
    def beside(cls, colour: str) -> "CameraTopics":
        """By image_transport's and realsense2_camera's naming."""
        folder = "".join(colour.removesuffix("/compressed").rpartition("/")[:2])
        depth = folder.removesuffix("color/") + messages.DEPTH_TOPIC
        return cls(colour, f"{folder}camera_info", depth)


def open_bag(path: Path, topic: str = "") -> Source:
    """The camera in a rosbag, or a RealSense recording."""
    with reading(path) as reader:
        types = {c.topic: c.msgtype for c in reader.connections}
        counts = {name: info.msgcount for name, info in reader.topics.items()}
    if "/file_version" in types:
        from gaze_ros.vision.sources.realsense import open_recording

        return open_recording(path)
    candidates = [name for name in colour_topics(types) if counts[name]]
    if topic and types.get(topic) not in _PICTURE_TYPES:
        raise InputError(f"{path} has no pictures on {topic}: name one topic of {candidates}")
    if not topic and not candidates:
        raise InputError(
            f"{path} has no pictures: record the camera too (record_images:=true), or read its "
            "rays with `gaze-ros export`"
        )
    if not topic and len(candidates) > 1:
        raise InputError(f"{path} has several cameras: name one topic of {candidates}")
    topic = topic or candidates[0]
    topics = CameraTopics.beside(topic)
    if not counts.get(topics.depth):
        topics = replace(topics, depth=topics.depth + messages.COMPRESSED[messages.DEPTH_TOPIC])
    return Source(_frames(path, topics), counts[topic])


def _frames(path: Path, topics: CameraTopics) -> Frames:
    with reading(path) as reader:

        def read(*wanted: str) -> Iterator[tuple[str, Any]]:
            connections = [c for c in reader.connections if c.topic in wanted]
            for connection, recorded, raw in reader.messages(connections) if connections else ():
                message = reader.deserialize(raw, connection.msgtype)
                if not nanoseconds(message.header):
                    stamp = message.header.stamp
                    stamp.sec, stamp.nanosec = divmod(recorded, 10**9)
                yield connection.topic, message

        first_info = next((message for _, message in read(topics.info)), None)
        stream = read(topics.colour, topics.info, topics.depth)
        yield from paired_frames(stream, topics, str(path), first_info)


def paired_frames(
    stream: Iterable[tuple[str, Any]], topics: CameraTopics, source: str, info: Any = None
) -> Frames:
    """Each colour message with the depth nearest in time, which may come before or after it."""
    depths: list[Any] = []
    waiting, index = None, 0
    for topic, message in stream:
        if topic == topics.info:
            info = message
        elif topic == topics.depth:
            depths = [*depths[-3:], message]
        else:
            if waiting:
                yield _frame(*waiting, depths, source, index)
                index += 1
            waiting = message, info
    if waiting:
        yield _frame(*waiting, depths, source, index)


def _frame(colour: Any, info: Any, depths: list[Any], source: str, index: int) -> Frame:
    rgb, stamp = messages.picture_of(colour), seconds(colour.header)
    # A driver that has no calibration publishes zeros.
    calibrated = info is not None and any(info.k if hasattr(info, "k") else info.K)
    camera = messages.camera_of(info) if calibrated else None
    if camera:
        messages.check_size(camera, rgb)
    skews = [abs(seconds(depth.header) - stamp) for depth in depths]
    near = skews and min(skews) <= messages.DEPTH_SKEW_S
    depth = messages.depth_of(depths[skews.index(min(skews))]) if near else None
    stamp_ns = nanoseconds(colour.header)
    return Frame(rgb, stamp, source, index, depth, camera, colour.header.frame_id, stamp_ns)
