"""Pepper greets whoever looks at it. Without robot:=, a stand-in greets a rendered visitor."""

from gaze_ros.ros import wiring
from gaze_ros.ros.launching import describe


def generate_launch_description():
    return describe(wiring.PEPPER, wiring.pepper, "pepper.rviz")
