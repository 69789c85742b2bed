"""The demo: the whole chain as ROS nodes, from a simulated cell's pixels to a placed object."""

import math
import subprocess
from pathlib import Path

from vision_msgs.msg import Detection3DArray

from gaze_ros.core.errors import DeviceError
from gaze_ros.core.resources import CONFIG
from gaze_ros.core.samples import SceneObject
from gaze_ros.intent.scene import occupant
from gaze_ros.intent.scene_file import read_scene
from gaze_ros.ros.detections import object_of
from gaze_ros.ros.processes import local_graph
from gaze_ros.ros.wiring import DEMO, defaults, demo, rviz_path

# A ROS installation's rviz needs its own libraries, and not those of the wheels.
_IN_ITS_OWN_ROS = 'unset LD_LIBRARY_PATH PYTHONPATH; . "$0"; exec "$@"'


def run_cell(video: Path, *, rviz: bool) -> str:
    """Returns what became of the object, by the physics and not by the nodes' word."""
    objects: list[SceneObject] = []

    def on_truth(message: Detection3DArray) -> None:
        objects[:] = map(object_of, message.detections)

    with local_graph() as graph:
        graph.node.create_subscription(Detection3DArray, "cell/truth", on_truth, 1)
        nodes = list(map(graph.run, demo(defaults(DEMO, rviz="false", output=str(video)))))
        if rviz and (viewer := rviz_path()):
            command = [str(viewer), "-d", str(CONFIG / "pick_place.rviz")]
            if (setup := viewer.parents[1] / "setup.bash").exists():
                command = ["bash", "-c", _IN_ITS_OWN_ROS, str(setup), *command]
            graph.processes.append(subprocess.Popen(command, env=graph.environment))
        while all(node.poll() is None for node in nodes):
            graph.spin()
    for spot in read_scene(CONFIG / "demo/scene.yaml")[1]:
        if spot.role == "spot" and (item := occupant(spot, objects)) and not nodes[-1].returncode:
            miss = 1000 * math.dist(item.centre[:2], spot.centre[:2])
            return f"Placed the {item.name} on the {spot.name}, {miss:.0f} mm from its middle"
    raise DeviceError("the demo placed nothing: the nodes' own messages, above, say why")
