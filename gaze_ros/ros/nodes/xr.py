"""xr_node: a headset's head, hands and objects in; its wearer's gaze ray out."""

import math
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header, String
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.core.config import setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import pose_numbers, seconds
from gaze_ros.core.samples import GazeRay
from gaze_ros.ros.conversion import rays_message
from gaze_ros.ros.frames import link_message
from gaze_ros.ros.headset import KINDS, headset_markers
from gaze_ros.ros.health import Health, Report
from gaze_ros.ros.inputs import Input, InputConfig
from gaze_ros.ros.markers import ray_markers
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import LeanNode, run
from gaze_ros.xr.messages import HAND_TOPICS, HEAD_TOPIC, TOPICS, check_header, objects_in
from gaze_ros.xr.motion import RATE_HZ
from gaze_ros.xr.tracker import XRConfig, XRGazeTracker

_LEAST_STEP_S = 0.85 / RATE_HZ


@dataclass(frozen=True, kw_only=True)
class XRNodeConfig(InputConfig, XRConfig):
    """xr_node's parameters."""

    wearer: str = setting("xrone", "The ray's id. Give each headset its own.")


class XRNode(LeanNode):
    """Steps as head poses come, about 30 times a second."""

    def __init__(self) -> None:
        super().__init__("xr_node")
        self._config = config = declare_config(self, XRNodeConfig)
        if not config.wearer:
            raise InputError("`wearer` is blank: give a name")
        self._tracker, self._frame = XRGazeTracker(config), ""
        self._stepped, self._refusal = -math.inf, ""
        self._rays = self.create_publisher(Detection3DArray, "gaze/rays", 10)
        self._attended = self.create_publisher(String, "xr/attended_hand", 10)
        self._tf = self.create_publisher(TFMessage, "/tf", 100)
        self._ray_markers = self.create_publisher(MarkerArray, "gaze/markers", 1)
        self._markers = self.create_publisher(MarkerArray, "xr/markers", 1)
        remedy = "start the headset's bridge, as docs/headset.md shows"
        self._inputs = {
            topic: Input(
                self, KINDS[topic], topic, partial(self._take, topic), config, remedy, depth=50
            )
            for topic in TOPICS
        }
        Health(self, self._report)

    def _take(self, topic: str, message: Any) -> None:
        stamp, frame, tracker = seconds(message.header), message.header.frame_id, self._tracker
        self._frame = frame if topic == HEAD_TOPIC else self._frame
        check_header(stamp, frame, self._frame)
        if topic == HEAD_TOPIC:
            tracker.add_head(stamp, pose_numbers(message.pose.position, message.pose.orientation))
            self._step(message)
        elif topic in HAND_TOPICS:
            joints = [pose_numbers(pose.position, pose.orientation) for pose in message.poses]
            tracker.add_hand(HAND_TOPICS[topic], stamp, joints)
        else:
            tracker.add_objects(stamp, *objects_in(message))

    def _step(self, head: PoseStamped) -> None:
        tracker, stamp = self._tracker, seconds(head.header)
        if stamp != tracker.stamp or 0 <= stamp - self._stepped < _LEAST_STEP_S:
            return
        try:
            ray = replace(tracker.step(), id=self._config.wearer)
        except InputError as error:
            self._refusal = str(error)
            return
        self._stepped, self._refusal = stamp, ""
        self._publish(head.header, ray)

    def _publish(self, header: Header, ray: GazeRay) -> None:
        tracker = self._tracker
        if header.frame_id:
            face = link_message(header, f"face_{ray.id}", tracker.head_pose)
            self._tf.publish(TFMessage(transforms=[face]))
        self._rays.publish(rays_message(header, [ray]))
        self._attended.publish(String(data=tracker.attended_hand))
        if self._ray_markers.get_subscription_count():
            self._ray_markers.publish(
                ray_markers(header, [ray], tracker.config.inside_from_world[2])
            )
        if self._markers.get_subscription_count():
            self._markers.publish(headset_markers(header, tracker))

    def _report(self) -> Report:
        head, *others = (self._inputs[topic] for topic in reversed(TOPICS))
        errors = [head.problem(), self._refusal, *(other.fault for other in others)]
        warnings = [] if any(errors) else [other.problem() for other in others]
        return Report(errors, warnings, {"parameters": asdict(self._config)})


def main() -> None:
    run(XRNode)
