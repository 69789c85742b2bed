"""face_detector_node: dlib, at its own rate."""

import math
import os
import time
from dataclasses import dataclass

from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from gaze_ros.core.config import setting
from gaze_ros.ros.conversion import detections_message
from gaze_ros.ros.health import Health, Report
from gaze_ros.ros.inputs import START_A_CAMERA, CameraInputConfig, picture_input
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import LeanNode, run
from gaze_ros.vision.detector import DetectorConfig, FaceDetector
from gaze_ros.vision.search import FaceSearch
from gaze_ros.vision.sources.messages import COLOUR_TOPIC, picture_of


@dataclass(frozen=True, kw_only=True)
class FaceDetectorNodeConfig(DetectorConfig, CameraInputConfig):
    """face_detector_node's parameters."""

    rate_hz: float = setting(3.0, "The most detections a second.", within=(0.01, 100.0))


class FaceDetectorNode(LeanNode):
    """Detects in the newest picture whenever it is due."""

    def __init__(self) -> None:
        super().__init__("face_detector_node")
        config = declare_config(self, FaceDetectorNodeConfig)
        self._search, self._period = FaceSearch(FaceDetector(config)), 1 / config.rate_hz
        self._started, self._took, self._found = -math.inf, 0.0, 0
        self._output = self.create_publisher(Detection2DArray, "faces/detections", 1)
        self._colour = picture_input(self, COLOUR_TOPIC, self._detect, config, START_A_CAMERA)
        Health(self, self._report)
        # On Linux this lowers only this thread: a search must not delay a ray.
        os.nice(10)

    def _detect(self, message: Image) -> None:
        picture, now = picture_of(message), time.monotonic()
        if now - self._started < self._period:
            return
        boxes, scores = self._search(picture, now)
        self._output.publish(detections_message(message.header, boxes, scores))
        self._started, self._took, self._found = now, time.monotonic() - now, len(boxes)

    def _report(self) -> Report:
        values = {"faces": self._found, "detection_ms": round(1000 * self._took)}
        return Report([self._colour.problem()], values=values)


def main() -> None:
    run(FaceDetectorNode)
