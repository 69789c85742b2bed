"""Look at an object, confirm, and a Franka picks and places it. A dry run unless motion:=true."""

from gaze_ros.ros import wiring
from gaze_ros.ros.launching import describe


def generate_launch_description():
    return describe(wiring.PICK_PLACE, wiring.pick_place, "pick_place.rviz")
