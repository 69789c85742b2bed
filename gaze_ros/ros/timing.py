"""Timing the nodes under a stream of 30 frames/s."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import DeviceError
from gaze_ros.core.headers import nanoseconds
from gaze_ros.core.usage import usage
from gaze_ros.ros.camera_output import OPTICAL_FRAME, CameraOutput
from gaze_ros.ros.conversion import time_message
from gaze_ros.ros.headset import KINDS, headset_messages
from gaze_ros.ros.processes import LocalGraph, local_graph
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.vision.sources.frame import Frame

_PERIOD_S, _WARM_UP_FRAMES, _START_UP_S = 1 / 30, 60, 60.0


def frame_ages(
    frames: Sequence[Frame], camera: Camera, count: int
) -> tuple[list[float], dict[str, dict[str, float]]]:
    """Each frame's age, and each node's share of a core and peak memory.

    Frames play forth and back, with flat depth if they have none.
    """
    flat = np.full((camera.height, camera.width), 1000, np.uint16)
    loop = [replace(f, depth=flat) if f.depth is None else f for f in (*frames, *frames[::-1])]
    with local_graph() as graph:
        nodes = {f"{name}_node": graph.start(name).pid for name in ("gaze", "face_detector")}
        output, before = CameraOutput(graph.node, OPTICAL_FRAME), {}

        def publish(index: int, stamp_ns: int) -> None:
            output.publish(loop[index % len(loop)], camera, stamp_ns)
            if index == _WARM_UP_FRAMES:
                before.update({pid: usage(pid).processor_s for pid in nodes.values()})

        ages, used = _ages(graph, lambda: output.listeners >= 2, publish, count), {}
        for name, pid in nodes.items():
            share = (usage(pid).processor_s - before[pid]) / (count * _PERIOD_S)
            used[name] = {"cpu_share": round(share, 3), "peak_mb": usage(pid).peak_mb}
    return ages, used


def headset_ages(count: int) -> list[float]:
    """The same for a simulated wearer's four messages."""
    seconds = (count + _WARM_UP_FRAMES) * _PERIOD_S
    messages = list(headset_messages(simulated_recording(0, 900, seconds).motion, 1.0))
    with local_graph() as graph:
        graph.start("xr")
        outputs = {t: graph.node.create_publisher(kind, t, 10) for t, kind in KINDS.items()}

        def publish(index: int, stamp_ns: int) -> None:
            for topic, message in messages[index * len(KINDS) : (index + 1) * len(KINDS)]:
                message.header.stamp = time_message(stamp_ns)
                outputs[topic].publish(message)

        return _ages(
            graph, lambda: all(o.get_subscription_count() for o in outputs.values()), publish, count
        )


def _ages(
    graph: LocalGraph, ready: Callable[[], bool], publish: Callable[[int, int], None], count: int
) -> list[float]:
    """Seconds from just before each frame is published until its rays arrive here.

    A dropped frame has no entry.
    """
    arrived: dict[int, int] = {}
    graph.node.create_subscription(
        Detection3DArray,
        "gaze/rays",
        lambda message: arrived.setdefault(nanoseconds(message.header), time.time_ns()),
        100,
    )
    deadline = time.monotonic() + _START_UP_S
    while not ready():
        graph.spin()
        if time.monotonic() > deadline:
            raise DeviceError("the nodes did not start: their own messages, above, say why")
    stamps, start = [], time.monotonic()
    for index in range(_WARM_UP_FRAMES + count):
        stamps.append(time.time_ns())
        publish(index, stamps[-1])
        while (left := start + (index + 1) * _PERIOD_S - time.monotonic()) > 0:
            graph.spin(left)
    return [(arrived[s] - s) / 1e9 for s in stamps[_WARM_UP_FRAMES:] if s in arrived]
