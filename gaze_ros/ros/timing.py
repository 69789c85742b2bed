"""Timing the node graph under a 30 frames/s stream of colour and depth."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import DeviceError
from gaze_ros.core.headers import nanoseconds
from gaze_ros.ros.camera_output import OPTICAL_FRAME, CameraOutput
from gaze_ros.ros.processes import local_graph
from gaze_ros.vision.sources.frame import Frame

_PERIOD_S, _WARM_UP_FRAMES, _START_UP_S = 1 / 30, 60, 60.0


def frame_ages(frames: Sequence[Frame], camera: Camera, count: int) -> list[float]:
    """Seconds from just before each frame is published until its rays arrive here.

    A dropped frame has no entry. Frames play forth and back, with flat depth if they have none.
    """
    flat = np.full((camera.height, camera.width), 1000, np.uint16)
    loop = [replace(f, depth=flat) if f.depth is None else f for f in (*frames, *frames[::-1])]
    arrived: dict[int, int] = {}
    with local_graph() as graph:
        graph.start("gaze")
        graph.start("face_detector")
        output = CameraOutput(graph.node, OPTICAL_FRAME)
        graph.node.create_subscription(
            Detection3DArray,
            "gaze/rays",
            lambda message: arrived.setdefault(nanoseconds(message.header), time.time_ns()),
            100,
        )
        deadline = time.monotonic() + _START_UP_S
        while output.listeners < 2:
            graph.spin()
            if time.monotonic() > deadline:
                raise DeviceError("the nodes did not start: their own messages, above, say why")
        stamps, start = [], time.monotonic()
        for index in range(_WARM_UP_FRAMES + count):
            stamps.append(time.time_ns())
            output.publish(loop[index % len(loop)], camera, stamps[-1])
            while (left := start + (index + 1) * _PERIOD_S - time.monotonic()) > 0:
                graph.spin(left)
    return [
        (arrived[stamp] - stamp) / 1e9 for stamp in stamps[_WARM_UP_FRAMES:] if stamp in arrived
    ]
