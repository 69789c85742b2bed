"""film_node: writes a video of the simulated cell, and exits when the pick has ended."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.core.arrays import Picture
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import DeviceError
from gaze_ros.core.headers import seconds
from gaze_ros.core.ray_messages import rays_of
from gaze_ros.robots.franka.states import LATCHED
from gaze_ros.ros.arm_state import ArmState
from gaze_ros.ros.cell_overlay import overlaid
from gaze_ros.ros.health import every
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import Finished, run
from gaze_ros.sim.cell import layout
from gaze_ros.vision.pictures import write_picture
from gaze_ros.vision.sources.messages import picture_of
from gaze_ros.vision.video_file import writing_video

_DRAWN = ("selection/markers", "pick_place/markers")


@dataclass(frozen=True, kw_only=True)
class FilmConfig(Config):
    """film_node's parameters."""

    output: str = setting("output/demo.mp4", "The video. A still goes beside it, as a PNG.")
    patience_s: float = setting(150.0, "Give up after this long.", within=(1.0, 3600.0))


class FilmNode(Node):
    """It only watches."""

    def __init__(self) -> None:
        super().__init__("film_node")
        config = declare_config(self, FilmConfig)
        self._path, self._deadline = Path(config.output), time.monotonic() + config.patience_s
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._video = ExitStack()
        self._add: Any = None
        self._arm, self._has_moved = ArmState(self), False
        self._still: Picture | None = None
        self._newest: dict[str, Any] = {}
        topics = {"gaze/image": Image, "gaze/rays": Detection3DArray} | dict.fromkeys(
            _DRAWN, MarkerArray
        )
        for topic, kind in topics.items():
            self.create_subscription(kind, topic, partial(self._newest.__setitem__, topic), 1)
        self.create_subscription(Image, "cell/image", self._on_view, 1)
        self._reason = "selection_node is silent"
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        every(self, 0.5, self._exit_when_done)

    def close(self) -> None:
        self._video.close()

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name == f"{self.get_namespace()}/selection_node".replace("//", "/"):
                self._reason = status.message

    def _on_view(self, message: Image) -> None:
        newest, state = self._newest, self._arm.name
        if not newest.keys() >= {"gaze/image", "gaze/rays", *_DRAWN}:
            return
        rays = rays_of(newest["gaze/rays"], layout.face_camera(layout.DEMO_DISTANCE))
        said = [marker.text for marker in newest["selection/markers"].markers if marker.text]
        words = said[-1] if said and not said[-1].endswith("%") else "eye contact claims control"
        drawn = [newest[topic] for topic in _DRAWN]
        face = picture_of(newest["gaze/image"])
        picture = overlaid(
            picture_of(message), face, rays, drawn, words if state == "idle" else state
        )
        self._add = self._add or self._video.enter_context(writing_video(self._path))
        self._add(picture, seconds(message.header))
        if state == "lifting":
            self._still = picture

    def _exit_when_done(self) -> None:
        self._has_moved |= self._arm.moving
        if self._arm.name in LATCHED:
            raise DeviceError(f"the pick ended in `{self._arm.name}`: see pick_place_node's log")
        if time.monotonic() > self._deadline:
            raise DeviceError(
                f"no pick in time ({self._reason}): close other programs, and try again"
            )
        if self._has_moved and not self._arm.moving:
            if self._still is not None:
                write_picture(self._path.with_suffix(".png"), self._still)
            raise Finished


def main() -> None:
    run(FilmNode)
