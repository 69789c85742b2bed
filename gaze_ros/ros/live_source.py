"""A running camera's or headset's topics, for the command line."""

import re
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import TypeVar

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from gaze_ros.core.errors import DeviceError, InputError
from gaze_ros.ros.camera_input import CameraInput
from gaze_ros.ros.inputs import CameraInputConfig, Input, InputConfig
from gaze_ros.vision.sources.frame import Frame, Frames, Source
from gaze_ros.xr.messages import HEAD_TOPIC

_PATIENCE_S = 10.0
Item = TypeVar("Item")


@contextmanager
def listening(namespace: str) -> Iterator[tuple[Node, SingleThreadedExecutor]]:
    """A node on the user's ROS domain, and its executor."""
    context = rclpy.Context()
    context.init(args=[])
    try:
        if not re.fullmatch(r"/?([A-Za-z_]\w*/?)*", namespace, re.ASCII):
            raise InputError(f"{namespace!r} is no ROS namespace: write it as /camera/camera")
        node = rclpy.create_node("gaze_ros_cli", namespace=namespace.rstrip("/"), context=context)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        yield node, executor
    finally:
        context.try_shutdown()


def camera_frames(node: Node, executor: SingleThreadedExecutor) -> Frames:
    """The newest frame, each time that one is wanted."""
    newest: deque[Frame] = deque(maxlen=1)
    camera = CameraInput(node, CameraInputConfig(), lambda _, frame: newest.append(frame))
    return _as_they_come(newest, executor, camera.errors)


def open_topics(namespace: str) -> Source:
    """The camera in a ROS namespace."""

    def frames() -> Frames:
        with listening(namespace) as (node, executor):
            yield from camera_frames(node, executor)

    return Source(frames(), live=True)


def head_messages(namespace: str) -> Iterator[PoseStamped]:
    """The headset's poses in a ROS namespace."""
    with listening(namespace) as (node, executor):
        newest: deque[PoseStamped] = deque(maxlen=1)
        head = Input(
            node, PoseStamped, HEAD_TOPIC, newest.append, InputConfig(), "start its bridge"
        )
        yield from _as_they_come(newest, executor, lambda: [head.problem()])


def _as_they_come(
    newest: deque[Item], executor: SingleThreadedExecutor, problems: Callable[[], list[str]]
) -> Generator[Item, None, None]:
    while True:
        deadline = time.monotonic() + _PATIENCE_S
        while not newest:
            executor.spin_once(timeout_sec=0.1)
            if time.monotonic() > deadline:
                raise DeviceError("; ".join(filter(None, problems())))
        yield newest.pop()
