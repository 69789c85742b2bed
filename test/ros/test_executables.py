import subprocess
import sys
from importlib.metadata import distribution

WITHOUT_ROS = "import sys; sys.modules['rclpy'] = None; from {0} import {1}; {1}()"


def test_each_node_says_in_one_line_that_ros_is_missing():
    nodes = [e for e in distribution("gaze_ros").entry_points if e.name.endswith("_node")]
    assert {"gaze_node", "pick_place_node", "xr_node"} < {node.name for node in nodes}
    for node in nodes:
        command = [sys.executable, "-c", WITHOUT_ROS.format(node.module, node.attr)]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        assert ended.returncode == 2 and ended.stderr.count("\n") == 1, ended.stderr
        assert ended.stderr.startswith(node.name) and "source ROS 2" in ended.stderr
