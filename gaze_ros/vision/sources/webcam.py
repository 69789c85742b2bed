"""A plain webcam."""

import itertools
import time
from pathlib import Path

import cv2

from gaze_ros.core.errors import DeviceError
from gaze_ros.vision.sources.frame import Frame, Frames, Source


def open_webcam(index: int, width: int = 1280, height: int = 720) -> Source:
    """/dev/video`index`, at the size nearest to the one asked for. Stamps are the host's."""
    device = Path(f"/dev/video{index}")
    if not device.exists():
        raise DeviceError(f"there is no webcam {index}: plug it in, and see `ls /dev/video*`")
    capture = cv2.VideoCapture(index, cv2.CAP_V4L2)
    if not capture.isOpened():
        raise DeviceError(f"cannot open {device}: close what uses it, or join the `video` group")
    # Uncompressed, most webcams manage only 10 frames/s at 720p.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)

    def frames() -> Frames:
        try:
            for number in itertools.count():
                delivered, bgr = capture.read()
                if not delivered:
                    raise DeviceError(f"{device} stopped: check its cable")
                yield Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), time.time(), str(device), number)
        finally:
            capture.release()

    return Source(frames(), live=True)
