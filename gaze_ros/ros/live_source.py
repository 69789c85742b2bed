"""A running camera's topics as a source of frames, for the command line."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from gaze_ros.core.errors import DeviceError
from gaze_ros.ros.camera_input import CameraInput
from gaze_ros.ros.inputs import InputConfig
from gaze_ros.vision.sources.frame import Frame, Frames, Source

_PATIENCE_S = 10.0


@contextmanager
def listening(namespace: str) -> Iterator[tuple[Node, SingleThreadedExecutor]]:
    """A node on the user's ROS domain, and its executor."""
    context = rclpy.Context()
    context.init(args=[])
    try:
        node = rclpy.create_node("gaze_ros_cli", namespace=namespace, context=context)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        yield node, executor
    finally:
        context.try_shutdown()


def camera_frames(node: Node, executor: SingleThreadedExecutor) -> Frames:
    """The newest frame, each time that one is wanted."""
    newest: deque[Frame] = deque(maxlen=1)
    camera = CameraInput(node, InputConfig(), lambda _, frame: newest.append(frame))
    while True:
        deadline = time.monotonic() + _PATIENCE_S
        while not newest:
            executor.spin_once(timeout_sec=0.1)
            if time.monotonic() > deadline:
                raise DeviceError("; ".join(filter(None, camera.errors())))
        yield newest.pop()


def open_topics(namespace: str) -> Source:
    """The camera in a ROS namespace."""

    def frames() -> Frames:
        with listening(namespace) as (node, executor):
            yield from camera_frames(node, executor)

    return Source(frames(), live=True)
