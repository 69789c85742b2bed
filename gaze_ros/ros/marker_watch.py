"""Collecting the poses of a camera calibration, while someone guides the arm."""

import math
import time
from collections import deque
from collections.abc import Iterator

import numpy as np
from sensor_msgs.msg import JointState

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import DeviceError
from gaze_ros.intent.camera_calibration import locate_marker
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.robots.franka.kinematics import Kinematics
from gaze_ros.ros.franka import NEWEST, joints_of
from gaze_ros.ros.live_source import camera_frames, listening

_STILL_S, _STILL, _LEAST_FRAMES = 0.7, 0.002, 3
_APART = 0.05
_PATIENCE_S, _SILENT_S = 120.0, 10.0


def watch_marker(
    namespace: str, joint_topic: str, arm: Arm, side: float
) -> Iterator[tuple[str, Array, Array]]:
    """The camera's frame, the marker in it, and base_from_tcp, each time the arm rests anew."""
    kinematics, taken = Kinematics(arm), [np.full(3, np.inf)]
    states: deque[JointState] = deque(maxlen=1)
    rest: list[tuple[float, Array, Array]] = []
    with listening(namespace) as (node, executor):
        node.create_subscription(JointState, joint_topic, lambda m: states.append(m), NEWEST)
        heard = progressed = time.monotonic()
        for frame in camera_frames(node, executor):
            assert frame.camera
            if time.monotonic() - heard > _SILENT_S:
                raise DeviceError(f"{joint_topic} is silent: start the arm, or set --joint-states")
            if time.monotonic() - progressed > _PATIENCE_S:
                raise DeviceError(
                    "no new pose came: turn the marker to the camera, and let it rest"
                )
            if not states:
                continue
            joints, heard = joints_of(states.pop(), arm)[0], time.monotonic()
            marker = locate_marker(frame.camera, frame.rgb, side)
            if marker is None or (rest and np.abs(joints - rest[0][1]).max() > _STILL):
                rest = []
            if marker is not None:
                rest.append((frame.stamp, joints, marker))
            if len(rest) >= _LEAST_FRAMES and frame.stamp - rest[0][0] >= _STILL_S:
                # Pictures lag behind joints, so the first ones may be from before the rest.
                marker, rest = np.median([entry[2] for entry in rest[len(rest) // 2 :]], axis=0), []
                if min(math.dist(marker, other) for other in taken) > _APART:
                    taken.append(marker)
                    progressed = time.monotonic()
                    yield frame.frame_id, marker, kinematics.tcp(joints)
