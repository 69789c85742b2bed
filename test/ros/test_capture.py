import threading
import time

import numpy as np

from gaze_ros.core.errors import DeviceError
from gaze_ros.ros.capture import Capture
from gaze_ros.vision.sources.frame import Frame, Source


def test_capture_outlives_an_absent_camera_an_unplugged_one_and_a_hung_driver():
    unhang, delivered, problems = threading.Event(), [], set()

    def frames(name, then):
        yield Frame(np.zeros((2, 2, 3), np.uint8), 0.0, name, 0)
        then()
        yield Frame(np.zeros((2, 2, 3), np.uint8), 0.0, "stale", 1)

    def fail():
        raise DeviceError("unplugged")

    attempts = [fail, lambda: frames("first", fail), lambda: frames("second", unhang.wait)]
    attempts.append(lambda: frames("third", fail))
    capture = Capture(
        lambda: Source((attempts.pop(0) if attempts else fail)()),
        lambda frame: delivered.append(frame.source),
        retry_s=0.05,
        hung_after_s=1.0,
    )
    deadline = time.monotonic() + 60
    while "third" not in delivered and time.monotonic() < deadline:
        problems.add(capture.check())
        time.sleep(0.005)
    unhang.set()
    capture.stop()
    assert delivered == ["first", "second", "third"]
    assert "unplugged" in problems
