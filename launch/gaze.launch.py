"""A camera or a bag, the face detector and the gaze node."""

from gaze_ros.ros import wiring
from gaze_ros.ros.launching import describe


def generate_launch_description():
    return describe(wiring.GAZE, wiring.gaze, "gaze.rviz")
