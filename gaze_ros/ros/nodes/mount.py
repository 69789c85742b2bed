"""mount_node: a camera calibration as a static transform."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import TransformTree, inverse
from gaze_ros.intent.mount import Mount
from gaze_ros.ros.frames import LATCHED, NEWEST_LATCHED, STATIC_TF, add_links, link_message
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import run


@dataclass(frozen=True, kw_only=True)
class MountConfig(Config):
    """mount_node's parameters."""

    file: str = setting("", "The file from `gaze-ros calibrate camera`.")


class MountNode(Node):
    """A frame has one parent. So where a driver has its own tree, the root of that is attached."""

    def __init__(self) -> None:
        super().__init__("mount_node")
        if not (file := declare_config(self, MountConfig).file):
            raise InputError("no file is given: set `file` to one from `gaze-ros calibrate camera`")
        self._mount, self._tree = Mount.load(Path(file)), TransformTree()
        self._sent: tuple[str, bytes] | None = None
        self._output = self.create_publisher(TFMessage, STATIC_TF, NEWEST_LATCHED)
        self.create_subscription(TFMessage, STATIC_TF, self._on_links, LATCHED)
        every(self, 1.0, self._attach)
        held_out = {"held_out_mm": round(1000 * self._mount.held_out, 1)}
        Health(self, lambda: Report([], values=held_out))

    def _on_links(self, message: TFMessage) -> None:
        base = self._mount.base_frame
        add_links(
            self._tree, [t for t in message.transforms if t.header.frame_id != base], fixed=True
        )

    def _attach(self) -> None:
        mount = self._mount
        root = self._tree.ancestors(mount.camera_frame)[-1]
        if root in self._tree.ancestors(mount.base_frame):
            raise InputError(
                f"tf joins {mount.camera_frame} to the arm already: drop one of the two"
            )
        pose = mount.base_from_camera @ inverse(self._tree.lookup(root, mount.camera_frame, 0))
        if self._sent != (link := (root, np.round(pose, 6).tobytes())):
            self._sent, header = link, Header(frame_id=mount.base_frame)
            self._output.publish(TFMessage(transforms=[link_message(header, root, pose)]))


def main() -> None:
    run(MountNode)
