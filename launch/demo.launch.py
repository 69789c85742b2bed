"""The whole chain on a simulated cell, in rviz or as a video."""

from gaze_ros.ros import wiring
from gaze_ros.ros.launching import describe


def generate_launch_description():
    return describe(wiring.DEMO, wiring.demo, "pick_place.rviz", wiring.PRIVATE_TOPICS)
