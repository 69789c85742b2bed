"""What a process needs to pass 720p pictures quickly, and drop none."""

import ctypes
import os

import rclpy

from gaze_ros.core.resources import CONFIG

PROFILE = CONFIG / "fastdds.xml"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# Jazzy reads only the old name, and Kilted, which added this class, warns about it.
_NAMES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
PROFILE_VARIABLES = _NAMES if hasattr(rclpy, "InitContextManager") else _NAMES[::-1]
"""The one that this ROS prefers comes first."""


def transport_environment() -> dict[str, str]:
    """The variable that names our profile, unless the user has their own."""
    return {} if any(map(os.environ.get, _NAMES)) else {PROFILE_VARIABLES[0]: str(PROFILE)}


def prepare_for_pictures() -> None:
    """Call this before ROS starts. glibc would map, and fault in, each picture's memory anew."""
    os.environ.update(transport_environment())
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    libc.mallopt(_M_TRIM_THRESHOLD, 64 << 20)
