"""A rosbag of the headset's topics, read without ROS."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.bags import reading
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import pose_numbers, seconds
from gaze_ros.xr.conventions import Conventions
from gaze_ros.xr.hands import POINTS, WRIST
from gaze_ros.xr.messages import HAND_TOPICS, HEAD_TOPIC, OBJECTS_TOPIC, check_header, objects_in
from gaze_ros.xr.motion import Motion, Recording
from gaze_ros.xr.plausibility import LONGEST_GAP_S, MOST_OBJECTS, OBJECTS_HELD_S

_TYPES = dict.fromkeys(HAND_TOPICS, "geometry_msgs/msg/PoseArray") | {
    HEAD_TOPIC: "geometry_msgs/msg/PoseStamped",
    OBJECTS_TOPIC: "vision_msgs/msg/Detection3DArray",
}
_POSE_BYTES, _SAME_TIME_S = 56, 1e-3
_Samples = dict[str, list[tuple[float, Any]]]
"""Each topic's stamps and contents."""


def read_bag(path: Path, conventions: Conventions, frames: int) -> Iterator[Recording]:
    """In parts. A frame is a head pose, with the hands and objects last sampled by then."""
    samples: _Samples = defaultdict(list)
    columns: dict[str, int] = {}
    for topic, stamp, content in _samples(path, conventions):
        heads = samples[HEAD_TOPIC]
        rewound = bool(heads) and topic == HEAD_TOPIC and stamp < heads[-1][0] - 1
        if topic == HEAD_TOPIC and (len(heads) == frames or rewound):
            yield _part(path, samples, columns, conventions)
            samples = defaultdict(list, {t: s[-9:] for t, s in samples.items() if t != HEAD_TOPIC})
        samples[topic].append((stamp, content))
    yield _part(path, samples, columns, conventions)


def _samples(path: Path, conventions: Conventions) -> Iterator[tuple[str, float, Any]]:
    with reading(path) as reader:
        heads = {c.topic for c in reader.connections if c.topic.endswith(HEAD_TOPIC) and c.msgcount}
        if len(heads) != 1 or not reader.is2:
            raise InputError(
                f"{path} has {len(heads)} topics called {HEAD_TOPIC}: record one, in ROS 2"
            )
        prefix, head_frame = heads.pop().removesuffix(HEAD_TOPIC), ""
        wanted = [c for c in reader.connections if c.topic.removeprefix(prefix) in _TYPES]
        for connection, _, raw in reader.messages(wanted):
            topic = connection.topic.removeprefix(prefix)
            try:
                if connection.msgtype != _TYPES[topic]:
                    raise InputError(f"it is {connection.msgtype}: use {_TYPES[topic]}")
                if topic in HAND_TOPICS:
                    stamp, frame, poses = _pose_array(raw)
                    content: Any = conventions.hand(HAND_TOPICS[topic], poses)
                else:
                    message = reader.deserialize(raw, connection.msgtype)
                    stamp, frame = seconds(message.header), message.header.frame_id
                    if topic == HEAD_TOPIC:
                        head_frame, pose = frame, message.pose
                        content = pose_numbers(pose.position, pose.orientation)
                    else:
                        content = objects_in(message)
                check_header(stamp, frame, head_frame)
            except InputError as error:
                raise InputError(f"{path}, {topic}: {error}") from error
            yield topic, stamp, content


def _pose_array(raw: bytes) -> tuple[float, str, Array]:
    """A serialised PoseArray's stamp, frame and poses (n, 7), without an object for each number."""
    order = "<" if raw[1] else ">"
    try:
        sec, nanosec, letters = struct.unpack_from(f"{order}iII", raw, 4)
        (count,) = struct.unpack_from(f"{order}I", raw, after_name := 16 + -(-letters // 4) * 4)
        start = 4 + -(-after_name // 8) * 8  # Alignment counts from after the first four bytes.
        poses = np.frombuffer(raw[start : start + count * _POSE_BYTES], f"{order}f8")
        return sec + nanosec / 1e9, bytes(raw[16 : 15 + letters]).decode(), poses.reshape(count, 7)
    except (struct.error, ValueError) as error:
        raise InputError("a message is damaged: copy the bag again") from error


def _part(
    path: Path, samples: _Samples, columns: dict[str, int], conventions: Conventions
) -> Recording:
    for own in samples.values():
        own.sort(key=lambda sample: sample[0])
    stamps, poses = map(np.array, zip(*samples[HEAD_TOPIC], strict=True))
    if len(columns) > MOST_OBJECTS:
        columns.clear()
    reports = [
        ([columns.setdefault(name, len(columns)) for name in names], centres)
        for _, (names, centres) in samples[OBJECTS_TOPIC]
    ]
    objects = np.full((len(reports) + 1, len(columns), 3), np.nan, np.float32)
    for row, (places, centres) in zip(objects, reports, strict=False):
        row[places] = np.reshape(centres, (-1, 3))
    objects = objects[_latest(samples[OBJECTS_TOPIC], stamps, OBJECTS_HELD_S)]
    sides = []
    for topic in HAND_TOPICS:
        points = np.array([*(hand for _, hand in samples[topic]), np.full((POINTS, 3), np.nan)])
        sides.append(points[_latest(samples[topic], stamps, LONGEST_GAP_S)])
    heads, hands = conventions.heads(poses), np.stack(sides, axis=1)
    motion = Motion(
        stamps=stamps,
        head_position=heads[..., 3],
        head_rotation=heads[..., :3],
        wrists=hands[:, :, WRIST],
        hands=hands,
        objects=objects @ conventions.inside_from_world.T,
        gaze=np.full((len(stamps), 3), np.nan),
    )
    return Recording(name=path.name, motion=motion, y_up=conventions.world == "y_up")


def _latest(samples: list[tuple[float, Any]], times: Array, hold: float) -> Array:
    """The index of the last sample by each time, or -1 if there is none so recent."""
    stamps = np.array([*(stamp for stamp, _ in samples), np.inf])
    before = stamps.searchsorted(times + _SAME_TIME_S) - 1
    return np.where(times - stamps[before] > hold, -1, before)
