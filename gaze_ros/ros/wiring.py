"""Which nodes make up each application. Launch files and `gaze-ros demo` both start these."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from gaze_ros.core.bags import reading
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import is_bag
from gaze_ros.core.resources import CONFIG
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.robots.pepper.session import url_of
from gaze_ros.vision.sources.choose import is_webcam
from gaze_ros.vision.sources.messages import COLOUR_TOPIC, INFO_TOPIC

Given = Mapping[str, str]
"""Launch arguments, by name."""

Arguments = dict[str, tuple[str, str]]
"""Each one's default and description."""

COMMON: Arguments = {
    "bag": ("", "replay this rosbag instead, under simulated time"),
    "record": ("", "a new folder for a rosbag of the results, or true for a dated one"),
    "record_images": ("false", "also record the camera, so that bag:= can work the rays out again"),
    "rviz": ("false", "open rviz"),
    "namespace": ("", "of every node; the official RealSense driver uses /camera/camera"),
    "params_file": ("", "a YAML file with any other parameter"),
}
GAZE: Arguments = COMMON | {
    "camera": ("realsense", "realsense, a webcam index, a file, or none for another driver"),
    "camera_file": ("", "intrinsics for a webcam or a file"),
    "serial": ("", "which RealSense"),
    "compressed": ("false", "take the camera's compressed topics"),
    "frame_id": ("", "its optical frame; a second camera needs its own"),
    "humans": ("", "REP-155's namespace; a second camera needs its own"),
    "model": ("", "a weight file from `gaze-ros train`, instead of the bundled one"),
    "device": ("", "auto, cpu or cuda"),
    "detector": ("", "hog, cnn, or none if another node publishes faces/detections"),
}
PICK_PLACE: Arguments = GAZE | {
    "motion": ("false", "move the arm; without this, picks are only planned and shown"),
    "arm": ("fr3", "fr3, panda, or a file of joint names and limits"),
    "scene": ("", "a scene file"),
    "segment": ("false", "find the objects on the table in depth"),
    "table_camera": ("", "the namespace of a second camera, for segment:=true"),
    "mount": ("", "the camera's file from `gaze-ros calibrate camera`, unless tf has its pose"),
    "table_mount": ("", "the same for the second camera"),
    "hands_free": ("", "cube, nod or dwell, to confirm without a button"),
    "gaze": ("true", "start the camera's nodes; false takes gaze/rays from elsewhere"),
}
PEPPER: Arguments = GAZE | {
    "robot": ("", "HOST for NAOqi 2.5, tcps://HOST for 2.9, or topics; blank is a stand-in"),
    "camera": ("auto", "pepper, simulated, or as for gaze.launch.py; auto goes by robot:="),
    "pepper_camera": ("/camera/front", "where naoqi_driver2 publishes image_raw"),
    "mount": ("", "another camera's pose in the frame `torso`, unless tf has it"),
    "head_frame": ("", "the robot's head in tf, or `camera` for the camera itself"),
    "greeting": ("", "what it says first"),
    "farewell": ("", "what it says last"),
}
XR: Arguments = COMMON | {
    "model": ("", "a file from `gaze-ros xr train`, or a folder of published checkpoints"),
    "world": ("", "z_up, or y_up as in OpenXR"),
    "forward": ("", "the axis along which the head looks: +x, or -z as in OpenXR"),
    "select": ("", "the headset's frame, to select among xr/objects as well"),
}
DEMO: Arguments = COMMON | {
    "rviz": ("auto", "true, false, or auto: where there is one. Without it, a video is written"),
    "namespace": ("gaze_ros_demo", "keeps the simulated arm apart from any real one"),
    "output": ("output/demo.mp4", "the video"),
}
PRIVATE_TOPICS = [(topic, topic[1:]) for topic in ("/tf", "/tf_static", "/humans/faces/tracked")]
"""Remappings that keep a simulation's frames and faces apart from real ones."""


@dataclass(frozen=True)
class Start:
    """One of our nodes, by the name before `_node`. A blank parameter keeps its default."""

    node: str
    parameters: dict[str, object] = field(default_factory=dict)
    name: str | None = None
    """Another name, for a second one of its kind."""
    remappings: tuple[tuple[str, str], ...] = ()

    @property
    def restarts(self) -> bool:
        """Whether it is started again after a crash. Not one that would forget too much."""
        return self.node not in ("pick_place", "scene", "player", "recorder", "cell", "film")

    @property
    def given(self) -> dict[str, object]:
        """The parameters that are not blank."""
        return {name: value for name, value in self.parameters.items() if value != ""}


def is_on(given: Given, name: str) -> bool:
    """A switch's value. For rviz, `auto` is on where there is one."""
    value = given[name].lower()
    return rviz_path() is not None if value == "auto" else value == "true"


def rviz_path() -> Path | None:
    """rviz2, if it is installed and there is a screen."""
    screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return Path(found) if screen and (found := shutil.which("rviz2")) else None


def defaults(arguments: Arguments, **given: str) -> Given:
    """Every argument's value, with these given."""
    return {name: default for name, (default, _) in arguments.items()} | given


def gaze(given: Given) -> list[Start]:
    """A camera or a bag, the face detector and the gaze node."""
    transport = {"compressed": True} if is_on(given, "compressed") and not given["bag"] else {}
    starts = [Start("gaze", {**{n: given[n] for n in ("model", "device", "humans")}, **transport})]
    if given["detector"] != "none":
        starts.append(Start("face_detector", {"detector": given["detector"], **transport}))
    recording = recorder(given)
    if given["bag"] or given["camera"] not in ("realsense", "none"):
        parameters = {
            "input": given["bag"] or given["camera"],
            "camera_file": given["camera_file"],
            "frame_id": given["frame_id"],
            "clock": bool(given["bag"]),
            "wait_for_listeners": len(starts) + len(recording) * is_on(given, "record_images"),
        }
        starts.append(Start("player", parameters))
    elif given["camera"] == "realsense":
        starts.append(Start("realsense", {n: given[n] for n in ("serial", "frame_id")}))
    return starts + recording


def pick_place(given: Given) -> list[Start]:
    """Rays, the scene, selection and the arm. A recording's own rays and scene are played."""
    # A video or an SDK recording is stamped afresh as it plays, and so would pass for live.
    live = given["camera"] in ("realsense", "none") or is_webcam(given["camera"])
    if (given["bag"] or not live) and is_on(given, "motion"):
        raise InputError("a replay must not move the arm: leave out motion:=true, or the recording")
    base = {"base_frame": Arm.load(given["arm"]).base_frame}
    # Rays from elsewhere may have no camera to look at.
    claims = {} if is_on(given, "gaze") else {"eye_contact_s": 0.0}
    selection = Start("selection", {**base, **claims, "hands_free": given["hands_free"]})
    if bag_has(given, "selection/operator"):
        return [selection, *replay(given)]
    scene = {name: given[name] for name in ("scene", "table_camera")}
    return [
        *(gaze(given) if is_on(given, "gaze") else recorder(given)),
        *(
            Start("mount", {"file": given[n]}, f"{n}_node")
            for n in ("mount", "table_mount")
            if given[n]
        ),
        Start("scene", {**base, **scene, "segment": is_on(given, "segment")}),
        selection,
        Start("pick_place", {"arm": given["arm"], "motion": is_on(given, "motion")}),
    ]


def pepper(given: Given) -> list[Start]:
    """Rays, attention and the robot. With no robot, a stand-in greets a rendered visitor."""
    robot, camera, bag = given["robot"], given["camera"], given["bag"]
    if bag and robot:
        raise InputError("a replay must not drive the robot: leave out robot:=, or bag:=")
    if camera == "simulated" and robot:
        raise InputError("a simulated visitor must not drive the robot: leave out robot:=")
    if camera == "auto":
        camera = "pepper" if robot or bag else "simulated"
    on_its_head = camera in ("pepper", "simulated")
    alone = not (robot or on_its_head or given["mount"])
    attention = Start("attention", {"head_frame": given["head_frame"] or "camera" * alone})
    link = {"via": "topics"} if robot == "topics" else {"robot": robot and url_of(robot)}
    manners = {name: given[name] for name in ("greeting", "farewell")}
    head = {"publish_head": camera != "pepper" and not bag, "turn_head": not alone}
    starts = [attention, Start("pepper", {**link, **manners, **head})]
    if bag_has(given, "attention/engaged"):
        return starts + replay(given)
    if given["mount"]:
        starts.append(Start("mount", {"file": given["mount"]}))
    if not on_its_head:
        return starts + gaze({**given, "camera": camera})
    folder = given["pepper_camera"].rstrip("/")
    theirs = (COLOUR_TOPIC, f"{folder}/image_raw"), (INFO_TOPIC, f"{folder}/camera_info")
    own: dict[str, dict[str, object]] = {
        "gaze": {"expect_depth": False},
        "player": {"topic": theirs[0][1] if bag_has(given, theirs[0][1].lstrip("/")) else ""},
    }
    for start in gaze({**given, "camera": "none"}):
        parameters = start.parameters | own.get(start.node, {})
        starts.append(Start(start.node, parameters, remappings=theirs * (camera == "pepper")))
    return starts + [Start("visitor")] * (camera == "simulated" and not bag)


def xr(given: Given) -> list[Start]:
    """The headset's node. A bag's head, hands and objects are worked through again."""
    starts = [Start("xr", {name: given[name] for name in ("model", "world", "forward")})]
    if given["select"]:
        parameters = {"base_frame": given["select"], "eye_contact_s": 0.0}
        starts.append(Start("selection", parameters, remappings=(("scene/objects", "xr/objects"),)))
    recording = recorder(given)
    played = {"input": given["bag"], "clock": True, "wait_for_listeners": 1 + len(recording)}
    return starts + [Start("player", played)] * bool(given["bag"]) + recording


def demo(given: Given) -> list[Start]:
    """The whole chain on the simulated cell. Its nodes get pictures and calibrations alone."""
    if not given["namespace"].strip("/"):
        raise InputError("without a namespace, the demo could move a real arm: give it one")
    folder = CONFIG / "demo"
    chosen = defaults(
        PICK_PLACE,
        **given,
        camera="none",
        scene=str(folder / "scene.yaml"),
        segment="true",
        table_camera="table_camera",
        mount=str(folder / "face_camera.yaml"),
        table_mount=str(folder / "table_camera.yaml"),
        hands_free="cube",
        motion=str(not given["bag"]),
    )
    film = [] if is_on(given, "rviz") else [Start("film", {"output": given["output"]})]
    # Software rendering on a busy machine leaves gaps between frames that no camera would.
    patience: dict[str, dict[str, object]] = {"gaze": {"hold_s": 2.0}, "selection": {"lost_s": 2.0}}
    starts = [
        replace(start, parameters=start.parameters | patience.get(start.node, {}))
        for start in pick_place(chosen)
    ]
    return starts + ([] if given["bag"] else [Start("cell"), *film])


def recorder(given: Given) -> list[Start]:
    """The recorder, if it is asked for."""
    if given["record"].lower() in ("", "false"):
        return []
    output = "" if given["record"].lower() == "true" else given["record"]
    switches = {n: is_on(given, n) for n in ("record_images", "compressed") if n in given}
    return [Start("recorder", {"output": output, **switches})]


def replay(given: Given) -> list[Start]:
    """A player of a recording's rays, for one node that decides on them."""
    recording = recorder(given)
    parameters = {"input": given["bag"], "clock": True, "recorded_rays": True}
    return [Start("player", {**parameters, "wait_for_listeners": 1 + len(recording)}), *recording]


def bag_has(given: Given, topic: str) -> bool:
    """Whether a bag is given that holds this topic, in any namespace."""
    path = Path(given["bag"]).expanduser()
    if not (given["bag"] and path.exists() and is_bag(path)):
        return False
    with reading(path) as reader:
        return any(c.topic.endswith(f"/{topic}") and c.msgcount for c in reader.connections)
