"""The parts that most ROS messages share, whether rclpy or a bag reader made them."""

from typing import Any

from gaze_ros.core.arrays import Array
from gaze_ros.core.transforms import from_pose

FURTHEST = 1e4
"""A position beyond this is garbage."""


def nanoseconds(header: Any) -> int:
    """A header's stamp."""
    return int(header.stamp.sec) * 10**9 + int(header.stamp.nanosec)


def seconds(header: Any) -> float:
    """A header's stamp."""
    return nanoseconds(header) / 1e9


def pose_numbers(position: Any, orientation: Any) -> tuple[float, ...]:
    """x, y, z, qx, qy, qz, qw."""
    p, q = position, orientation
    return p.x, p.y, p.z, q.x, q.y, q.z, q.w


def transform_of(pose: Any) -> Array:
    """A geometry_msgs/Pose as a 4x4 transform."""
    return from_pose(pose_numbers(pose.position, pose.orientation))
