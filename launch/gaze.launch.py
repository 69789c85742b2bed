"""A camera or a bag, the face detector and the gaze node; on request rviz and a recorder."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from gaze_ros.ros.transport import transport_environment
from launch import LaunchDescription

CONFIG = Path(__file__).resolve().parents[1] / "config"
SWITCH = ["true", "false", "True", "False"]
ARGUMENTS = {
    "camera": ("realsense", "realsense, a webcam index, a file, or none for another driver"),
    "bag": ("", "replay this rosbag instead of a camera, under simulated time"),
    "camera_file": ("", "intrinsics for a webcam or a file"),
    "serial": ("", "which RealSense"),
    "namespace": ("", "of every node; the official RealSense driver uses /camera/camera"),
    "model": ("", "a weight file from `gaze-ros train`, instead of the bundled one"),
    "device": ("", "auto, cpu or cuda"),
    "detector": ("", "hog, cnn, or none if another node publishes faces/detections"),
    "params_file": ("", "a YAML file with any other parameter"),
    "record": ("", "a new folder for a rosbag of the results, or true for a dated one"),
    "record_images": ("false", "also record the camera, so that bag:= can work the rays out again"),
    "rviz": ("false", "open rviz"),
}


def nodes(context):
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    rviz, record_images = (given[name].lower() == "true" for name in ("rviz", "record_images"))
    common = [{"use_sim_time": bool(given["bag"])}]
    if given["params_file"]:
        common.append(str(Path(given["params_file"]).expanduser().resolve(strict=True)))

    def node(executable, *, vital=True, **parameters):
        chosen = {name: value for name, value in parameters.items() if value != ""}
        return Node(
            package="gaze_ros",
            executable=executable,
            namespace=given["namespace"] or None,
            parameters=[*common, chosen] if chosen else common,
            output="screen",
            on_exit=Shutdown() if vital else None,
        )

    actions = [node("gaze_node", model=given["model"], device=given["device"])]
    if given["detector"] != "none":
        actions.append(node("face_detector_node", detector=given["detector"]))
    listeners = len(actions)
    if given["record"].lower() not in ("", "false"):
        output = "" if given["record"].lower() == "true" else given["record"]
        actions.append(node("recorder_node", output=output, record_images=record_images))
        listeners += record_images
    if given["bag"] or given["camera"] not in ("realsense", "none"):
        player = node(
            "player_node",
            vital=not rviz,
            input=given["bag"] or given["camera"],
            camera_file=given["camera_file"],
            clock=bool(given["bag"]),
            wait_for_listeners=listeners,
        )
        actions.append(player)
    elif given["camera"] == "realsense":
        actions.append(node("realsense_node", serial=given["serial"]))
    if rviz:
        viewer = Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"] or None,
            arguments=["-d", str(CONFIG / "gaze.rviz")],
            parameters=common[:1],
        )
        actions.append(viewer)
    return actions


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=description,
            choices=SWITCH if default == "false" else None,
        )
        for name, (default, description) in ARGUMENTS.items()
    ]
    transport = [SetEnvironmentVariable(*pair) for pair in transport_environment().items()]
    return LaunchDescription([*arguments, *transport, OpaqueFunction(function=nodes)])
