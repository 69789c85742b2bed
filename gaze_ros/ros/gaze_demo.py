"""The demo: the real nodes on a bag or a camera, and the best picture that they draw."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.arrays import Picture
from gaze_ros.core.errors import DeviceError, require
from gaze_ros.core.headers import nanoseconds
from gaze_ros.ros.processes import local_graph
from gaze_ros.sim.sensor import D435_720P
from gaze_ros.vision.sources import messages
from gaze_ros.vision.sources.frame import Frame

_START_UP_S = 60.0


@dataclass
class Outcome:
    """What the gaze node published."""

    frames: int = 0
    frames_with_rays: int = 0
    picture: Picture | None = None


def portrait_frames(count: int = 45) -> Iterable[Frame]:
    """NASA's public-domain portrait of Eileen Collins, drifting across a 720p picture."""
    portrait, camera = require("skimage.data", "demo").astronaut(), D435_720P
    for index in range(count):
        shift = np.array([[1.6, 0, 200 + 2.0 * index], [0, 1.6, 0]])
        rgb = cv2.warpAffine(portrait, shift, (camera.width, camera.height), borderValue=(40,) * 3)
        yield Frame(rgb, 1 + index / 15, "portrait", index, camera=camera)


def run_graph(source: str, camera_file: Path | None, seconds: float) -> Outcome:
    """Run the nodes until the source ends, or has given `seconds` of frames."""
    outcome, people_at, most = Outcome(), {}, 0
    deadline = time.monotonic() + _START_UP_S

    def on_rays(message: Detection3DArray) -> None:
        nonlocal deadline
        if not outcome.frames:
            deadline = time.monotonic() + seconds
        valid = sum(entry.results[0].hypothesis.score > 0 for entry in message.detections)
        people_at[nanoseconds(message.header)] = valid
        outcome.frames += 1
        outcome.frames_with_rays += valid > 0

    def on_picture(message: Image) -> None:
        nonlocal most
        if (people := people_at.get(nanoseconds(message.header), 0)) >= most:
            most, outcome.picture = people, messages.picture_of(message)

    with local_graph() as graph:
        graph.node.create_subscription(Detection3DArray, "gaze/rays", on_rays, 10)
        graph.node.create_subscription(Image, "gaze/image", on_picture, 1)
        heard: set[str] = set()
        graph.node.create_subscription(
            DiagnosticArray, "/diagnostics", lambda array: heard.add(array.status[0].name), 10
        )

        def running() -> bool:
            return time.monotonic() < deadline and all(p.poll() is None for p in graph.processes)

        graph.start("gaze")
        graph.start("face_detector")
        # Discovery can take longer than a short file, so first hear from both nodes.
        while len(heard) < 2 and running():
            graph.spin()
        if source == "realsense":
            graph.start("realsense")
        else:
            graph.start("player", input=source, camera_file=camera_file or "", wait_for_listeners=2)
        while running():
            graph.spin()
        failed = any(process.poll() for process in graph.processes)
    if failed or outcome.picture is None:
        raise DeviceError("the nodes gave no picture: their own messages, above, say why")
    return outcome
