"""cell_node: a simulated FR3, table, cameras and operator, in real time."""

import time
from dataclasses import dataclass, replace

from rclpy.node import Node
from std_msgs.msg import Header, String
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import Config, setting
from gaze_ros.core.resources import CONFIG
from gaze_ros.core.transforms import rigid
from gaze_ros.intent.scene_file import read_scene
from gaze_ros.ros.cell_cameras import CellCameras
from gaze_ros.ros.conversion import pose_message
from gaze_ros.ros.detections import objects_message
from gaze_ros.ros.franka_server import FrankaServer
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.markers import Drawing
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import run
from gaze_ros.ros.services import offer
from gaze_ros.sim.cell import layout
from gaze_ros.sim.cell.franka import STEP_S, SimulatedFranka
from gaze_ros.sim.cell.model import arm_assets, cell_spec
from gaze_ros.sim.cell.operator import Operator
from gaze_ros.sim.cell.views import prepare_for_views

FAULTS = ("none", "reflex", "silent", "inactive", "take")
_PERIOD_S, _LONGEST_CATCH_UP_S = 0.03, 0.3
_LINKS = {f"fr3_link{k}": f"link{k}_coll.stl" for k in range(8)} | {"hand": "hand_coll.stl"}


@dataclass(frozen=True, kw_only=True)
class CellConfig(Config):
    """cell_node's parameters."""

    cameras: bool = setting(
        True, "Render the cameras and the operator. Without, only the arm runs."
    )
    wanted: str = setting("brick", "What the operator picks.", choices=("can", "box", "brick"))


class CellNode(Node):
    """`cell/truth` and `cell/markers` are for people and tests: no other node reads them."""

    def __init__(self) -> None:
        super().__init__("cell_node")
        self._config = config = declare_config(self, CellConfig)
        self._objects, fixtures = layout.demo_objects(), read_scene(CONFIG / "demo/scene.yaml")[1]
        named = {thing.name: thing for thing in [*self._objects, *fixtures]}
        spec = cell_spec(list(named.values()), handsome=config.cameras)
        prepare_for_views(spec)
        self._franka = franka = SimulatedFranka(spec.compile())
        self._server, self._fault = FrankaServer(self, franka), "none"
        self._truth = self.create_publisher(Detection3DArray, "cell/truth", 1)
        self._markers = self.create_publisher(MarkerArray, "cell/markers", 1)
        self.create_subscription(String, "cell/fault", self._on_fault, 10)
        offer(self, "cell/put_back", self._put_back)
        self._cameras = None
        if config.cameras:
            lens = layout.face_camera(layout.DEMO_DISTANCE)[:3, 3]
            operator = Operator(lens, named[config.wanted], named["right plate"], named["cube"])
            self._cameras = CellCameras(self, franka.model, operator, self._state())
        self._simulated_to = time.monotonic()
        every(self, _PERIOD_S, self._step)
        every(self, 0.1, self._show)
        Health(self, lambda: Report([], values={"fault": self._fault}, summary="simulated"))

    def close(self) -> None:
        if self._cameras:
            self._cameras.stop()

    def _state(self) -> tuple[Array, Array]:
        return self._franka.data.qpos.copy(), self._franka.pose_of(self._config.wanted)[:3, 3]

    def _header(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=self._franka.arm.base_frame)

    def _on_fault(self, message: String) -> None:
        if message.data not in FAULTS:
            self.get_logger().error(f"{message.data!r} is no fault: use one of {FAULTS}")
            return
        self._fault = message.data
        self._franka.reflex, self._server.active = (
            self._fault == "reflex",
            self._fault != "inactive",
        )
        if self._fault == "take":
            self._franka.put(self._config.wanted, layout.TABLE_CENTRE + (0.5, 0.5, 0.1))

    def _put_back(self) -> None:
        for thing in self._objects:
            self._franka.put(thing.name, thing.centre)

    def _step(self) -> None:
        self._server.serve_cancellations()
        now = time.monotonic()
        self._simulated_to = max(self._simulated_to, now - _LONGEST_CATCH_UP_S)
        while self._simulated_to < now:
            self._franka.step()
            self._simulated_to += STEP_S
        if self._fault != "silent":
            self._server.publish(self._header())
        if self._cameras:
            self._cameras.state = self._state()
            if self._cameras.running.done():
                self._cameras.running.result()

    def _show(self) -> None:
        franka, header = self._franka, self._header()
        if self._truth.get_subscription_count():
            things = [replace(t, pose=franka.pose_of(t.name)) for t in self._objects]
            self._truth.publish(objects_message(header, things))
        if self._markers.get_subscription_count():
            drawing = Drawing(header, "cell")
            table = drawing.add(Marker.CUBE, layout.TABLE_SIZE, (0.45, 0.36, 0.27))
            table.pose = pose_message(rigid(None, layout.TABLE_CENTRE))
            for name, file in _LINKS.items():
                body, link = (
                    franka.data.body(name),
                    drawing.add(Marker.MESH_RESOURCE, (1, 1, 1), (0.9,) * 3),
                )
                link.mesh_resource = (arm_assets() / "meshes" / file).as_uri()
                link.pose = pose_message(rigid(body.xmat.reshape(3, 3), body.xpos))
            self._markers.publish(drawing.message())


def main() -> None:
    run(CellNode)
