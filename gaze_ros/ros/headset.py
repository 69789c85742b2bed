"""A headset's messages, and its hands and objects for rviz."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Pose, PoseArray, PoseStamped
from rclpy.serialization import serialize_message
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from gaze_ros.core.headers import nanoseconds
from gaze_ros.core.samples import SceneObject
from gaze_ros.core.transforms import rigid
from gaze_ros.ros.bag_writer import BagWriter
from gaze_ros.ros.conversion import header_at, point_message, pose_message
from gaze_ros.ros.detections import objects_message
from gaze_ros.ros.markers import Drawing
from gaze_ros.xr.conventions import SIDES
from gaze_ros.xr.messages import HAND_TOPICS, HEAD_TOPIC, OBJECTS_TOPIC
from gaze_ros.xr.motion import Motion
from gaze_ros.xr.tracker import XRGazeTracker

KINDS: dict[str, Any] = dict.fromkeys(HAND_TOPICS, PoseArray) | {
    HEAD_TOPIC: PoseStamped,
    OBJECTS_TOPIC: Detection3DArray,
}
WORLD_FRAME, OBJECT_SIDE = "xr_world", 0.07


def headset_messages(motion: Motion, start: float) -> Iterator[tuple[str, Any]]:
    """What a headset's bridge would publish of a motion, from the time `start` on."""
    for frame, stamp in enumerate(motion.stamps - motion.stamps[0] + start):
        header = header_at(stamp, WORLD_FRAME)
        for topic, points in zip(HAND_TOPICS, motion.hands[frame], strict=True):
            poses = [Pose(position=point_message(p)) for p in points if np.isfinite(points).all()]
            yield topic, PoseArray(header=header, poses=poses)
        things = [
            SceneObject(name=f"object {k}", pose=rigid(None, centre), size=np.full(3, OBJECT_SIDE))
            for k, centre in enumerate(motion.objects[frame])
        ]
        yield OBJECTS_TOPIC, objects_message(header, things)
        head = rigid(motion.head_rotation[frame], motion.head_position[frame])
        yield HEAD_TOPIC, PoseStamped(header=header, pose=pose_message(head))


def write_headset_bag(path: Path, motion: Motion) -> None:
    """The same, as a rosbag."""
    bag = BagWriter(path)
    for order, (topic, message) in enumerate(headset_messages(motion, 1.0)):
        recorded = nanoseconds(message.header) + order % len(KINDS)
        bag.write(f"/{topic}", type(message), recorded, serialize_message(message))
    bag.close()


def headset_markers(header: Header, tracker: XRGazeTracker) -> MarkerArray:
    """What the last step saw. The attended hand is orange."""
    assert tracker.window
    drawing, back = Drawing(header, "headset"), tracker.config.inside_from_world
    groups = [
        (hand, 0.014, (1, 0.6, 0.1) if side == tracker.attended_hand else (0.7, 0.7, 0.7))
        for side, hand in zip(SIDES, tracker.window.hands[0, -1], strict=True)
    ]
    for points, side, colour in (*groups, (tracker.window.objects[0, -1], 0.05, (0.3, 0.55, 1))):
        if seen := [point_message(p) for p in points @ back if np.isfinite(p).all()]:
            drawing.add(Marker.SPHERE_LIST, (side,) * 3, colour).points = seen
    return drawing.message()
