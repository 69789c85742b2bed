"""realsense_node: a RealSense camera, or a recording from its SDK."""

from dataclasses import dataclass
from pathlib import Path

from rclpy.node import Node

from gaze_ros.core.config import setting
from gaze_ros.core.errors import require
from gaze_ros.ros.camera_output import OPTICAL_FRAME, CameraOutput
from gaze_ros.ros.capture import Capture
from gaze_ros.ros.health import Health, Report
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import run
from gaze_ros.vision.sources.choose import Intrinsics
from gaze_ros.vision.sources.frame import Frame, Source
from gaze_ros.vision.sources.pacing import paced
from gaze_ros.vision.sources.realsense import RealSenseConfig, open_realsense, open_recording


@dataclass(frozen=True, kw_only=True)
class RealSenseNodeConfig(RealSenseConfig):
    """realsense_node's parameters."""

    recording: str = setting("", "Play this SDK recording, again and again, instead of a camera.")
    frame_id: str = setting(OPTICAL_FRAME, "The colour camera's optical frame.")


class RealSenseNode(Node):
    """Publishes colour, aligned depth and intrinsics, with the device's stamps."""

    def __init__(self) -> None:
        super().__init__("realsense_node")
        self._config = declare_config(self, RealSenseNodeConfig)
        require("pyrealsense2", "realsense")
        self._output, self._intrinsics = CameraOutput(self, self._config.frame_id), Intrinsics(None)
        self._capture = Capture(self._open, self._publish)
        Health(
            self, lambda: Report([self._capture.check()], [], {"frames": self._capture.delivered})
        )

    def close(self) -> None:
        self._capture.stop()

    def _open(self) -> Source:
        if self._config.recording:
            return paced(open_recording(Path(self._config.recording).expanduser()))
        return open_realsense(self._config)

    def _publish(self, frame: Frame) -> None:
        self._output.publish(frame, self._intrinsics(frame), round(frame.stamp * 1e9))


def main() -> None:
    run(RealSenseNode)
