"""Checks of a running camera and arm. It only listens."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo

from gaze_ros.core.errors import DeviceError, InputError
from gaze_ros.core.files import read_text
from gaze_ros.core.findings import NotApplicable
from gaze_ros.core.headers import seconds
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.ros.frames import Frames
from gaze_ros.ros.inputs import START_A_CAMERA, CameraInputConfig, Input, picture_input
from gaze_ros.ros.transport import PROFILE, PROFILE_VARIABLES
from gaze_ros.vision.landmarks import face_span
from gaze_ros.vision.lifting import check_depth
from gaze_ros.vision.sources import messages
from gaze_ros.vision.sources.messages import COLOUR_TOPIC, DEPTH_TOPIC, INFO_TOPIC
from gaze_ros.vision.tracker import GazeTracker

_DISCOVERY_S = 4.0
_LEAST_SEGMENT, _LEAST_DELIVERED = 16 << 20, 0.6
_LEAST_DEPTH_SHARE, _OLDEST_S, _LEAST_SPAN_PX = 0.2, 0.5, 28


class Doctor:
    """Listens for a while as it is made. Each check returns what it saw, or raises its remedy."""

    def __init__(
        self,
        node: Node,
        executor: SingleThreadedExecutor,
        config: CameraInputConfig,
        *,
        listen_s: float,
        arm: str,
        frame: str,
    ) -> None:
        """Blank `arm` and `frame` leave those unchecked."""
        self._node, self._arm = node, Arm.load(arm) if arm else None
        self._frames = Frames(node, frame or (self._arm.base_frame if self._arm else ""))
        self._newest: dict[str, Any] = {}
        self._times: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._inputs = [
            Input(node, CameraInfo, INFO_TOPIC, partial(self._keep, INFO_TOPIC), config, ""),
            *(
                picture_input(node, t, partial(self._keep, t), config, "")
                for t in (DEPTH_TOPIC, COLOUR_TOPIC)
            ),
        ]
        if self._arm:
            from gaze_ros.ros.franka import FrankaDriver, FrankaState

            self._driver, self._state = FrankaDriver(node, self._arm), FrankaState(node, self._arm)
        end = time.monotonic() + _DISCOVERY_S
        while time.monotonic() < end and not self._newest:
            executor.spin_once(timeout_sec=0.05)
        end = time.monotonic() + listen_s
        while time.monotonic() < end:
            executor.spin_once(timeout_sec=0.05)
        self._measured = self._state.read() if self._arm else None
        self._ended = time.time()

    def checks(self) -> dict[str, Callable[[], str]]:
        """By name."""
        return {
            "topics": self._topics,
            "QoS": self._qos,
            "transport": self._transport,
            "intrinsics": self._intrinsics,
            "depth": self._depth,
            "stamps": self._stamps,
            "tf": self._tf,
            "face size": self._face_size,
            "arm": self._controllers,
        }

    def _keep(self, topic: str, message: Any) -> None:
        self._newest[topic] = message
        self._times[topic].append((seconds(message.header), time.time()))

    def _needs(self, topic: str) -> Any:
        if topic not in self._newest:
            raise NotApplicable(f"nothing came on {topic}")
        return self._newest[topic]

    def _topics(self) -> str:
        name = self._inputs[-1].name
        if COLOUR_TOPIC in self._newest:
            height, width = messages.picture_of(self._newest[COLOUR_TOPIC]).shape[:2]
            return f"{name} has {width}x{height} pictures"
        if self._node.count_publishers(name):
            raise DeviceError(f"{name} is silent, though it has a publisher: check its camera")
        topics = self._node.get_topic_names_and_types()
        others = [t for t, _ in topics if "image_raw" in t and self._node.count_publishers(t)]
        remedy = (
            f"{others} are there: set --namespace or --compressed" if others else START_A_CAMERA
        )
        raise DeviceError(f"nothing publishes {name}: {remedy}")

    def _qos(self) -> str:
        def policies(ends: list[Any]) -> dict[str, Any]:
            return {end.node_name: end.qos_profile.reliability for end in ends}

        for topic in (each.name for each in self._inputs):
            offered = policies(self._node.get_publishers_info_by_topic(topic)).values()
            for name, asked in policies(self._node.get_subscriptions_info_by_topic(topic)).items():
                if asked == ReliabilityPolicy.RELIABLE and ReliabilityPolicy.BEST_EFFORT in offered:
                    raise InputError(
                        f"{name} asks for {topic} reliably, but it is best effort: set that node's "
                        "`reliability` to auto"
                    )
        return "every subscriber matches its publisher"

    def _transport(self) -> str:
        remedy = f"start the camera's driver with {PROFILE_VARIABLES[0]}={PROFILE}"
        for path in filter(None, map(os.environ.get, PROFILE_VARIABLES)):
            sizes = re.findall(r"<segment_size>\s*(\d+)", read_text(Path(path), limit_mb=1))
            if max(map(int, sizes), default=0) < _LEAST_SEGMENT:
                raise InputError(f"{path} has no shared memory large enough for pictures: {remedy}")
        pictures, infos = ([s for s, _ in self._times[t]] for t in (COLOUR_TOPIC, INFO_TOPIC))
        due = [stamp for stamp in infos if stamp >= min(pictures, default=0)]
        if len(due) >= 10 and len(pictures) < _LEAST_DELIVERED * len(due):
            raise DeviceError(f"only {len(pictures)} of {len(due)} pictures came: {remedy}")
        return f"{len(pictures)} pictures came"

    def _intrinsics(self) -> str:
        picture = self._needs(COLOUR_TOPIC)
        if INFO_TOPIC not in self._newest:
            raise InputError(f"nothing came on {self._inputs[0].name}: calibrate the camera")
        camera = messages.camera_of(self._newest[INFO_TOPIC])
        messages.check_size(camera, messages.picture_of(picture))
        return f"the focal length is {camera.fx:.0f} px"

    def _depth(self) -> str:
        camera, name = messages.camera_of(self._needs(INFO_TOPIC)), self._inputs[1].name
        if DEPTH_TOPIC not in self._newest:
            if self._node.count_publishers("depth/image_rect_raw"):
                raise InputError(f"nothing came on {name}: set the driver's align_depth.enable")
            raise NotApplicable("this camera has none, so distance comes from face size")
        check_depth(camera, depth := messages.depth_of(self._newest[DEPTH_TOPIC]))
        metres = depth * (1 if depth.dtype.kind == "f" else 0.001)
        if (share := float(((metres > 0.1) & (metres < 20)).mean())) < _LEAST_DEPTH_SHARE:
            raise InputError(
                f"only {share:.0%} of depth is between 0.1 and 20 m: uncover the sensor, and "
                "publish 16UC1 in millimetres or 32FC1 in metres"
            )
        return f"{share:.0%} of it has a reading"

    def _stamps(self) -> str:
        self._needs(COLOUR_TOPIC)
        stamps, arrivals = np.array(self._times[COLOUR_TOPIC]).T
        if abs(age := float(np.median(arrivals - stamps))) > _OLDEST_S:
            raise InputError(
                f"pictures are stamped {age:.1f} s ago: synchronise the clocks (chrony)"
            )
        if depths := [stamp for stamp, _ in self._times[DEPTH_TOPIC]]:
            skew = float(np.abs(stamps[-1] - depths[-3:]).min())
            if skew > 2 * messages.DEPTH_SKEW_S:
                raise InputError(f"depth is stamped {skew:.1f} s from colour: set enable_sync")
        return f"pictures are {1000 * age:.0f} ms old"

    def _tf(self) -> str:
        if not self._frames.frame:
            raise NotApplicable("give --frame or --arm")
        position = self._frames.from_header(self._needs(COLOUR_TOPIC).header)[:3, 3]
        return f"the camera is at {position.round(2).tolist()} in {self._frames.frame}"

    def _face_size(self) -> str:
        picture, camera = (
            messages.picture_of(self._needs(COLOUR_TOPIC)),
            messages.camera_of(self._needs(INFO_TOPIC)),
        )
        messages.check_size(camera, picture)
        rays = GazeTracker(camera, device="cpu", detection_scale=2.0).process(picture, 0.0)
        if not (spans := [face_span(ray.face.landmarks) for ray in rays if ray.face]):
            raise NotApplicable("nobody was found: face the camera from the seat, and run it again")
        if max(spans) < _LEAST_SPAN_PX:
            raise InputError(
                f"the eyes are {max(spans):.0f} px apart, and need {_LEAST_SPAN_PX}: move the "
                "camera closer, or raise its resolution"
            )
        return f"the eyes are {max(spans):.0f} px apart"

    def _controllers(self) -> str:
        if not self._arm:
            raise NotApplicable("give --arm")
        measured = self._measured
        if problem := self._driver.missing() or self._state.problem:
            raise DeviceError(problem)
        if (
            measured is None
            or abs(self._ended - min(measured.stamp, measured.hand_stamp)) > 2 * _OLDEST_S
        ):
            raise DeviceError(
                "joint states are absent or stale: activate their broadcaster, and check the clocks"
            )
        if measured.fault:
            raise DeviceError(f"{measured.fault}: recover it, as docs/picking.md shows")
        return f"{self._arm.controller} and {self._arm.gripper} are there"
