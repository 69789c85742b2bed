"""The headset's topics into a tracker, whether rclpy or a bag reader made the messages."""

from typing import Any

from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import pose_numbers, seconds
from gaze_ros.xr.tracker import SIDES, XRGazeTracker

HEAD_TOPIC, OBJECTS_TOPIC = "xr/head", "xr/objects"
HAND_TOPICS = {f"xr/{side}_hand": side for side in SIDES}
TOPICS = (*HAND_TOPICS, OBJECTS_TOPIC, HEAD_TOPIC)
"""The head is last, so that whatever came with it is taken first."""


class Feed:
    """Checks that all are in the head's frame."""

    def __init__(self, tracker: XRGazeTracker) -> None:
        self.tracker, self.frame = tracker, ""

    def take(self, topic: str, message: Any) -> None:
        """One message of one of TOPICS."""
        stamp, frame = seconds(message.header), message.header.frame_id
        if not stamp:
            raise InputError("it has no stamp: give each message the time of its sample")
        if topic == HEAD_TOPIC:
            self.frame = frame
            self.tracker.add_head(
                stamp, pose_numbers(message.pose.position, message.pose.orientation)
            )
        elif frame and self.frame and frame != self.frame:
            raise InputError(f"it is in `{frame}` and the head in `{self.frame}`: use one frame")
        elif topic == OBJECTS_TOPIC:
            names = [entry.id or str(index) for index, entry in enumerate(message.detections)]
            points = (entry.bbox.center.position for entry in message.detections)
            self.tracker.add_objects(stamp, names, [(p.x, p.y, p.z) for p in points])
        else:
            joints = [pose_numbers(pose.position, pose.orientation) for pose in message.poses]
            self.tracker.add_hand(HAND_TOPICS[topic], stamp, joints)
