"""The Fast DDS profile without which 720p pictures are dropped."""

import os

import rclpy

from gaze_ros.core.resources import CONFIG

PROFILE = CONFIG / "fastdds.xml"
_NEW_NAME, _OLD_NAME = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def transport_environment() -> dict[str, str]:
    """The variable that names our profile, unless the user has their own."""
    if os.environ.get(_NEW_NAME) or os.environ.get(_OLD_NAME):
        return {}
    # Jazzy reads only the old name, and Kilted, which added this class, warns about it.
    return {_NEW_NAME if hasattr(rclpy, "InitContextManager") else _OLD_NAME: str(PROFILE)}
