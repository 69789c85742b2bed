"""recorder_node: writes the results, and on request the camera, to a rosbag."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from tf2_msgs.msg import TFMessage

from gaze_ros.core.config import setting
from gaze_ros.core.errors import DeviceError
from gaze_ros.ros.bag_writer import BagWriter
from gaze_ros.ros.bags import CONTEXT, PICTURES, RESULTS
from gaze_ros.ros.frames import LATCHED, STATIC_TF
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.inputs import CameraInputConfig, Input
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import run
from gaze_ros.vision.sources.messages import COMPRESSED

_SAVE_EVERY_S = 1.0


@dataclass(frozen=True, kw_only=True)
class RecorderConfig(CameraInputConfig):
    """recorder_node's parameters."""

    output: str = setting("", "A new folder for the bag; blank is gaze_<date>_<time>.")
    record_images: bool = setting(False, "Also store colour and depth: pictures of people.")


class RecorderNode(Node):
    """Records until it is stopped. If the disk fills it stays up, or the launch would end too."""

    def __init__(self) -> None:
        super().__init__("recorder_node")
        config = declare_config(self, RecorderConfig)
        path = Path(config.output or time.strftime("gaze_%Y-%m-%d_%H-%M-%S")).expanduser()
        self._bag = BagWriter(path)
        for topic, kind in (RESULTS | CONTEXT | (PICTURES if config.record_images else {})).items():
            name = self.resolve_topic_name(topic)
            if config.compressed and topic in COMPRESSED:
                name, kind = name + COMPRESSED[topic], CompressedImage
            Input(
                self, kind, name, partial(self._write, name, kind), config, "", depth=30, raw=True
            )
        write = partial(self._write, STATIC_TF, TFMessage)
        self.create_subscription(TFMessage, STATIC_TF, write, LATCHED, raw=True)
        self._problem = ""
        every(self, _SAVE_EVERY_S, partial(self._attempt, self._bag.save))
        Health(self, lambda: Report([self._problem], summary=f"recording to {path}"))
        self.get_logger().info(f"recording to {path}")

    def close(self) -> None:
        self._attempt(self._bag.close)

    def _write(self, topic: str, kind: Any, serialised: bytes) -> None:
        self._attempt(self._bag.write, topic, kind, self.get_clock().now().nanoseconds, serialised)

    def _attempt(self, action: Callable[..., None], *arguments: object) -> None:
        if not self._problem:
            try:
                action(*arguments)
            except DeviceError as error:
                self._problem = str(error)


def main() -> None:
    run(RecorderNode)
