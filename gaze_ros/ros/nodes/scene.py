"""scene_node: a scene file's things, and the objects that depth shows on the table."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection3D, Detection3DArray

from gaze_ros.core.camera import Camera
from gaze_ros.core.config import setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import seconds
from gaze_ros.core.samples import SceneObject
from gaze_ros.core.transforms import rigid
from gaze_ros.intent.scene_file import read_scene
from gaze_ros.intent.tabletop import Namer, TabletopConfig, find_objects
from gaze_ros.ros.arm_state import ArmState
from gaze_ros.ros.detections import object_of, objects_message
from gaze_ros.ros.frames import Frames
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.inputs import START_A_CAMERA, Input, InputConfig
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import now, run
from gaze_ros.vision.lifting import check_depth
from gaze_ros.vision.sources import messages

_PERIOD_S, _DEPTH_FRESH_S = 0.3, 2.0
_ARM_BASE_RADIUS = 0.2


@dataclass(frozen=True, kw_only=True)
class SceneNodeConfig(TabletopConfig, InputConfig):
    """scene_node's parameters."""

    scene: str = setting("", "A scene file.")
    base_frame: str = setting("fr3_link0", "The arm's base, unless the file names a frame.")
    segment: bool = setting(False, "Find objects on the table in depth.")
    table_camera: str = setting("", "The namespace of the camera for that; blank is this node's.")
    table_height: float = setting(0.0, "The table's z, to within 8 cm.", within=(-1.0, 1.0))


class SceneNode(Node):
    """What the file lists follows the arm's picks, and wins over what depth finds in its place."""

    def __init__(self) -> None:
        super().__init__("scene_node")
        self._config = config = declare_config(self, SceneNodeConfig)
        frame, listed = read_scene(Path(config.scene).expanduser()) if config.scene else ("", [])
        self._listed = {thing.name: thing for thing in listed}
        self._frames, self._arm = Frames(self, frame or config.base_frame), ArmState(self)
        self._output = self.create_publisher(Detection3DArray, "scene/objects", 10)
        self._found: list[SceneObject] = []
        self._namer, self._segmented = Namer(), -math.inf
        self._camera: Camera | None = None
        self._inputs = []
        if config.segment:
            prefix = f"{config.table_camera.rstrip('/')}/" if config.table_camera else ""
            self._inputs = [
                Input(self, kind, prefix + topic, callback, config, START_A_CAMERA)
                for kind, topic, callback in (
                    (CameraInfo, messages.INFO_TOPIC, self._on_info),
                    (Image, messages.DEPTH_TOPIC, self._on_depth),
                )
            ]
        self._moves = Input(
            self, Detection3D, "pick_place/moved", self._on_moved, config, "", depth=10
        )
        every(self, _PERIOD_S, self._publish)
        Health(self, self._report)

    def _on_info(self, message: CameraInfo) -> None:
        self._camera = None
        self._camera = messages.camera_of(message)

    def _on_depth(self, message: Image) -> None:
        stamp = seconds(message.header)
        if self._camera is None or self._arm.moving or 0 <= stamp - self._segmented < _PERIOD_S:
            return
        depth, base_from_camera = (
            messages.depth_of(message),
            self._frames.from_header(message.header),
        )
        check_depth(self._camera, depth)
        if abs(now(self) - stamp) > _DEPTH_FRESH_S:
            raise InputError("its stamps are stale: check the camera, and the machines' clocks")
        table_from_camera = rigid(None, (0, 0, -self._config.table_height)) @ base_from_camera
        found = find_objects(self._camera, depth, self._config, table_from_camera)
        placed = (thing.in_frame(base_from_camera) for thing in found)
        self._found, self._segmented = self._namer([t for t in placed if self._is_new(t)]), stamp

    def _is_new(self, thing: SceneObject) -> bool:
        solids = (listed for listed in self._listed.values() if listed.role != "spot")
        known = any(listed.holds(thing.centre, margin=0.01) for listed in solids)
        return not known and math.hypot(*thing.centre[:2]) > _ARM_BASE_RADIUS

    def _on_moved(self, message: Detection3D) -> None:
        if abs(now(self) - seconds(message.header)) > _DEPTH_FRESH_S:
            return  # From a bag: the real object has not moved.
        thing = object_of(message).in_frame(self._frames.from_header(message.header))
        if thing.name in self._listed:
            self._listed[thing.name] = replace(self._listed[thing.name], pose=thing.pose)
        self._found = [thing if old.name == thing.name else old for old in self._found]

    def _publish(self) -> None:
        # The moving arm would be taken for objects, so the scene from before it stands.
        if not self._arm.moving and abs(now(self) - self._segmented) > _DEPTH_FRESH_S:
            self._found = []
        elif self._arm.moving:
            self._segmented = now(self) - _PERIOD_S
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._frames.frame)
        self._output.publish(objects_message(header, [*self._listed.values(), *self._found]))

    def _report(self) -> Report:
        idle = (
            "" if self._listed or self._inputs else "the scene is empty: set `scene` or `segment`"
        )
        errors = [self._inputs[-1].problem()] if self._inputs else []
        if self._inputs and self._camera is None:
            errors.append(self._inputs[0].problem())
        return Report(errors, [idle], {"listed": len(self._listed), "found": len(self._found)})


def main() -> None:
    run(SceneNode)
