"""Subscribing to `scene/objects`."""

from collections.abc import Sequence
from dataclasses import dataclass

from rclpy.node import Node
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.config import setting
from gaze_ros.core.headers import seconds
from gaze_ros.core.samples import SceneObject
from gaze_ros.intent.scene import Scene
from gaze_ros.ros.detections import objects_of
from gaze_ros.ros.frames import Frames
from gaze_ros.ros.inputs import Input, InputConfig
from gaze_ros.ros.running import check_fresh


@dataclass(frozen=True, kw_only=True)
class SceneInputConfig(InputConfig):
    """How long the scene is believed."""

    object_expiry_s: float = setting(
        2.0, "An object that goes unreported for this long is gone.", within=(0.1, 3600.0)
    )


class SceneInput:
    """Every publisher's objects, in one frame."""

    def __init__(self, node: Node, frames: Frames, config: SceneInputConfig) -> None:
        self._node, self._frames, self._expiry = node, frames, config.object_expiry_s
        self._scene = Scene(config.object_expiry_s)
        remedy = "start scene_node, or a detector"
        self.input = Input(
            node, Detection3DArray, "scene/objects", self._receive, config, remedy, depth=10
        )

    def at(self, stamp: float) -> Sequence[SceneObject]:
        """What is there."""
        return self._scene.at(stamp)

    def _receive(self, message: Detection3DArray) -> None:
        stamp = seconds(message.header)
        check_fresh(self._node, stamp, self._expiry)
        self._scene.update(stamp, objects_of(message, self._frames.from_header(message.header)))
