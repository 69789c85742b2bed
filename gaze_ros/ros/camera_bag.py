"""Frames as a rosbag."""

from collections.abc import Iterable
from pathlib import Path

from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from gaze_ros.ros.bag_writer import BagWriter
from gaze_ros.ros.camera_output import OPTICAL_FRAME
from gaze_ros.ros.conversion import image_message, info_message, time_message
from gaze_ros.vision.sources import messages
from gaze_ros.vision.sources.frame import Frame


def write_camera_bag(path: Path, frames: Iterable[Frame]) -> None:
    """A bag such as a camera's driver would have filled."""
    bag = BagWriter(path)
    for frame in frames:
        stamp_ns = round(frame.stamp * 1e9)
        header = Header(stamp=time_message(stamp_ns), frame_id=OPTICAL_FRAME)
        topics = {}
        if frame.camera:
            topics[messages.INFO_TOPIC] = info_message(header, frame.camera)
        if frame.depth is not None:
            topics[messages.DEPTH_TOPIC] = image_message(header, frame.depth)
        topics[messages.COLOUR_TOPIC] = image_message(header, frame.rgb)
        for topic, message in topics.items():
            bag.write(f"/{topic}", type(message), stamp_ns, serialize_message(message))
    bag.close()
