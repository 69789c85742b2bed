"""recorder_node: writes the results, and on request the camera, to a rosbag."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from gaze_ros.core.config import setting
from gaze_ros.ros.bag_writer import BagWriter
from gaze_ros.ros.bags import CONTEXT, PICTURES, RESULTS
from gaze_ros.ros.frames import LATCHED, STATIC_TF
from gaze_ros.ros.inputs import Input, InputConfig
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import run


@dataclass(frozen=True, kw_only=True)
class RecorderConfig(InputConfig):
    """recorder_node's parameters."""

    output: str = setting("", "A new folder for the bag; blank is gaze_<date>_<time>.")
    record_images: bool = setting(False, "Also store colour and depth: pictures of people.")


class RecorderNode(Node):
    """Records until it is stopped."""

    def __init__(self) -> None:
        super().__init__("recorder_node")
        config = declare_config(self, RecorderConfig)
        path = Path(config.output or time.strftime("gaze_%Y-%m-%d_%H-%M-%S")).expanduser()
        self._bag = BagWriter(path)
        for topic, kind in (RESULTS | CONTEXT | (PICTURES if config.record_images else {})).items():
            write = partial(self._write, self.resolve_topic_name(topic), kind)
            Input(self, kind, topic, write, config, remedy="", depth=30, raw=True)
        write = partial(self._write, STATIC_TF, TFMessage)
        self.create_subscription(TFMessage, STATIC_TF, write, LATCHED, raw=True)
        self.get_logger().info(f"recording to {path}")

    def close(self) -> None:
        self._bag.close()

    def _write(self, topic: str, kind: Any, serialised: bytes) -> None:
        self._bag.write(topic, kind, self.get_clock().now().nanoseconds, serialised)


def main() -> None:
    run(RecorderNode)
