"""Gaze rays from a headset's head, hands and objects."""

from gaze_ros.ros import wiring
from gaze_ros.ros.launching import describe


def generate_launch_description():
    return describe(wiring.XR, wiring.xr, "xr.rviz")
