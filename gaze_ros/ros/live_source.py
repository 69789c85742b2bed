"""A running camera's topics as a source of frames, for the command line."""

import time
from collections import deque

import rclpy
from rclpy.executors import SingleThreadedExecutor

from gaze_ros.core.errors import DeviceError
from gaze_ros.ros.camera_input import CameraInput
from gaze_ros.ros.inputs import InputConfig
from gaze_ros.vision.sources.frame import Frame, Frames, Source

_PATIENCE_S = 10.0


def open_topics(namespace: str) -> Source:
    """The camera in a ROS namespace."""

    def frames() -> Frames:
        context = rclpy.Context()
        context.init(args=[])
        try:
            node = rclpy.create_node("gaze_ros_cli", namespace=namespace, context=context)
            executor = SingleThreadedExecutor(context=context)
            executor.add_node(node)
            newest: deque[Frame] = deque(maxlen=1)
            camera = CameraInput(node, InputConfig(), lambda _, frame: newest.append(frame))
            while True:
                deadline = time.monotonic() + _PATIENCE_S
                while not newest:
                    executor.spin_once(timeout_sec=0.1)
                    if time.monotonic() > deadline:
                        raise DeviceError("; ".join(filter(None, camera.errors())))
                yield newest.pop()
        finally:
            context.try_shutdown()

    return Source(frames(), live=True)
