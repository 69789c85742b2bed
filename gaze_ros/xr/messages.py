"""The headset's topics, whether rclpy or a bag reader made the messages."""

from typing import Any

from gaze_ros.core.errors import InputError
from gaze_ros.xr.conventions import SIDES
from gaze_ros.xr.plausibility import check_count

HEAD_TOPIC, OBJECTS_TOPIC = "xr/head", "xr/objects"
HAND_TOPICS = {f"xr/{side}_hand": side for side in SIDES}
TOPICS = (*HAND_TOPICS, OBJECTS_TOPIC, HEAD_TOPIC)
"""The head is last, so that whatever came with it is taken first."""


def check_header(stamp: float, frame: str, head_frame: str) -> None:
    """All must be stamped, and in the head's frame."""
    if not stamp:
        raise InputError("it has no stamp: give each message the time of its sample")
    if frame and head_frame and frame != head_frame:
        raise InputError(f"it is in `{frame}` and the head in `{head_frame}`: use one frame")


def objects_in(message: Any) -> tuple[list[str], list[tuple[float, float, float]]]:
    """A Detection3DArray's names and centres."""
    check_count(len(message.detections))
    points = (entry.bbox.center.position for entry in message.detections)
    names = [entry.id or str(index) for index, entry in enumerate(message.detections)]
    return names, [(p.x, p.y, p.z) for p in points]
