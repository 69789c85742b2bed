"""The parts that most ROS messages share, whether rclpy or a bag reader made them."""

from typing import Any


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
