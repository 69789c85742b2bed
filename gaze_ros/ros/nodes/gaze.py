"""gaze_node: pictures and face boxes in, gaze rays out."""

import time
from collections import deque
from dataclasses import asdict, dataclass

import numpy as np
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import setting
from gaze_ros.core.errors import GazeRosError, InputError
from gaze_ros.core.profile import Profile
from gaze_ros.core.samples import GazeRay
from gaze_ros.ros.camera_input import CameraInput
from gaze_ros.ros.conversion import boxes_of, image_message, rays_message
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.humans import Humans, HumansConfig
from gaze_ros.ros.inputs import CameraInputConfig, Input
from gaze_ros.ros.markers import ray_markers
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import LeanNode, now, run
from gaze_ros.vision.drawing import annotated
from gaze_ros.vision.sources.frame import Frame
from gaze_ros.vision.stream import waiting_tracker
from gaze_ros.vision.tracker import TrackerConfig

_CAMERA_GONE_S = 2.0


@dataclass(frozen=True, kw_only=True)
class GazeNodeConfig(HumansConfig, CameraInputConfig, TrackerConfig):
    """gaze_node's parameters."""

    expect_depth: bool = setting(True, "Warn while there is no depth.")


class GazeNode(LeanNode):
    """Works on the newest frame only."""

    def __init__(self) -> None:
        super().__init__("gaze_node")
        self._config = config = declare_config(self, GazeNodeConfig)
        self._tracker = waiting_tracker(config, name=self.get_namespace())
        self._boxes: list[Array] = []
        self._rays: list[GazeRay] = []
        self._header, self._heard = Header(), time.monotonic()
        self._timings: deque[tuple[float, float]] = deque(maxlen=300)
        self._rays_output = self.create_publisher(Detection3DArray, "gaze/rays", 10)
        self._raw_output = self.create_publisher(Detection3DArray, "gaze/raw_rays", 10)
        self._marker_output = self.create_publisher(MarkerArray, "gaze/markers", 1)
        self._image_output = self.create_publisher(Image, "gaze/image", 1)
        self._humans = Humans(self, config)
        remedy = "start face_detector_node, or nobody new is found"
        self._detections = Input(
            self, Detection2DArray, "faces/detections", self._on_detections, config, remedy
        )
        self._camera = CameraInput(self, config, self._on_frame, expect_depth=config.expect_depth)
        description = "Set to ID=FILE to correct that person until their track ends; ID= undoes it."
        self.add_on_set_parameters_callback(self._on_parameters)
        self.declare_parameter(
            "profile", "", ParameterDescriptor(description=description), ignore_override=True
        )
        every(self, 0.5, self._forget_if_camera_is_gone)
        Health(self, self._report)

    def _on_detections(self, message: Detection2DArray) -> None:
        self._boxes = boxes_of(message)

    def _on_frame(self, header: Header, frame: Frame) -> None:
        assert frame.camera is not None
        self._tracker.camera = camera = frame.camera
        rays = self._tracker.follow(frame.rgb, frame.stamp, frame.depth, self._boxes)
        self._rays_output.publish(rays_message(header, rays))
        self._boxes, self._rays, self._header, self._heard = [], rays, header, time.monotonic()
        self._timings.append((self._heard, now(self) - frame.stamp))
        self._humans.publish(header, camera, frame.rgb, rays)
        if self._raw_output.get_subscription_count():
            self._raw_output.publish(rays_message(header, rays, raw=True))
        if self._marker_output.get_subscription_count():
            self._marker_output.publish(ray_markers(header, rays))
        if self._image_output.get_subscription_count():
            self._image_output.publish(image_message(header, annotated(frame.rgb, camera, rays)))

    def _forget_if_camera_is_gone(self) -> None:
        """REP-155's clients would otherwise keep the last faces for ever."""
        if self._rays and time.monotonic() - self._heard > _CAMERA_GONE_S:
            self._tracker.reset()
            self._rays = []
            self._rays_output.publish(rays_message(self._header, []))
            self._humans.announce(self._header, [])

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            for request in (p.value for p in parameters if p.name == "profile" and p.value):
                face_id, equals, path = str(request).partition("=")
                if not equals:
                    raise InputError(f"say whose profile it is: set it to ID={request}")
                self._tracker.set_profile(face_id, Profile.load(path) if path else None)
        except GazeRosError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _report(self) -> Report:
        errors, second_ago = self._camera.errors(), time.monotonic() - 1
        ages = [1000 * age for _, age in self._timings] or [np.nan]
        values = {
            "frames": self._camera.frames,
            "dropped_share": f"{self._camera.dropped_share:.2f}",
            "rate_hz": sum(when > second_ago for when, _ in self._timings),
            "frame_age_p50_ms": f"{np.percentile(ages, 50):.1f}",
            "frame_age_p99_ms": f"{np.percentile(ages, 99):.1f}",
            "faces": " ".join(f"{ray.id}:{ray.depth_source}" for ray in self._rays),
            "calibrated": " ".join(self._tracker.calibrated),
            "device": self._tracker.estimator.runner.device,
            "weights": self._tracker.estimator.weights.fingerprint,
            "parameters": asdict(self._config),
        }
        warnings = [] if any(errors) else [*self._camera.warnings(), self._detections.problem()]
        return Report(errors, warnings, values)


def main() -> None:
    run(GazeNode)
