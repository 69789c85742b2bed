"""Run every node for an hour, with people coming and going: `python tools/soak.py [MINUTES]`.

It fails on a crash, 5% more memory, or more threads or publishers than after the first tenth.
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import count, cycle

import numpy as np
from hri_msgs.msg import IdsList
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection3D, Detection3DArray

from gaze_ros.core.resources import CONFIG
from gaze_ros.core.transforms import inverse
from gaze_ros.core.usage import usage
from gaze_ros.robots.franka.states import LATCHED
from gaze_ros.ros.camera_output import OPTICAL_FRAME, CameraOutput
from gaze_ros.ros.conversion import time_message
from gaze_ros.ros.detections import object_of, objects_message
from gaze_ros.ros.headset import KINDS, headset_messages
from gaze_ros.ros.processes import local_graph
from gaze_ros.ros.wiring import Start
from gaze_ros.sim.actor import Actor
from gaze_ros.sim.cell import layout
from gaze_ros.sim.person import Person
from gaze_ros.sim.renderer import Lighting, Renderer
from gaze_ros.sim.sensor import D435_720P, d435_colour
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.vision.sources.frame import Frame

RATE_HZ = 10
CAMERA = replace(D435_720P, cx=320, cy=240, width=640, height=480)


def visits():
    """Each person claims control, looks at an object, and leaves."""
    renderer, rng, camera = Renderer(), np.random.default_rng(0), layout.face_camera(1.0)
    wall = np.full((CAMERA.height, CAMERA.width, 3), 150, np.uint8)
    for number, item in enumerate(layout.demo_objects()):
        person, actor = (
            Person.random(np.random.default_rng([900, number])),
            Actor(layout.EYES, layout.AHEAD, rng),
        )
        for target, seconds in ((camera[:3, 3], 4), (item.centre, 4), (None, 6)):
            for _ in range(seconds * RATE_HZ):
                if target is not None:
                    actor.look_at(target)
                poses = (
                    []
                    if target is None
                    else [actor.step(1 / RATE_HZ).pose(person, inverse(camera))]
                )
                rgb = d435_colour(renderer.draw(CAMERA, poses, Lighting.room(), wall), rng)
                yield Frame(rgb, 0, "", 0, np.full(rgb.shape[:2], 1000, np.uint16))


def starts(folder):
    return [
        *map(Start, ("gaze", "face_detector", "selection")),
        Start("xr", remappings=(("gaze/rays", "xr/rays"),)),
        Start("mount", {"file": str(CONFIG / "demo/face_camera.yaml")}),
        Start("scene", {"scene": str(CONFIG / "demo/scene.yaml")}),
        Start("cell", {"cameras": False}),
        Start("pick_place", {"motion": True}),
        Start("attention", {"head_frame": "camera"}),
        Start("pepper", {"turn_head": False}),
        Start("recorder", {"output": f"{folder}/bag"}),
    ]


def play_the_lab(node, events):
    """Be the object detector, confirm proposals, reset after a refusal, and clear the plates."""
    objects, confirm = (
        node.create_publisher(Detection3DArray, "scene/objects", 1),
        node.create_publisher(String, "selection/confirm", 1),
    )
    reset, last = node.create_client(Trigger, "pick_place/reset"), {}
    put_back = node.create_client(Trigger, "cell/put_back")

    def changed(kind, value):
        events[f"{kind} {value}" if kind == "arm" else kind] += (
            bool(value) and last.get(kind) != value
        )
        last[kind] = value

    def on_state(message):
        if message.data == "idle" != last.get("arm"):
            put_back.call_async(Trigger.Request())
        changed("arm", message.data)
        if message.data in LATCHED:
            reset.call_async(Trigger.Request())

    def on_truth(message):
        objects.publish(objects_message(message.header, map(object_of, message.detections)))

    node.create_subscription(Detection3DArray, "cell/truth", on_truth, 1)
    node.create_subscription(String, "pick_place/state", on_state, 10)
    node.create_subscription(IdsList, "/humans/faces/tracked", lambda m: changed("faces", m.ids), 1)
    node.create_subscription(IdsList, "attention/engaged", lambda m: changed("greetings", m.ids), 1)
    node.create_subscription(
        Detection3D,
        "selection/proposal",
        lambda m: changed("proposals", m.id) or (m.id and confirm.publish(String(data=m.id))),
        1,
    )


def publishers(node):
    return sum(node.count_publishers(topic) for topic, _ in node.get_topic_names_and_types())


def main(minutes):
    frames, events, samples = list(visits()), Counter(), []
    worn = list(headset_messages(simulated_recording(0, 900, 10).motion, 1.0))
    with tempfile.TemporaryDirectory() as folder, local_graph() as graph:
        nodes = {start.node: graph.run(start) for start in starts(folder)}
        camera = CameraOutput(graph.node, OPTICAL_FRAME)
        headset = {t: graph.node.create_publisher(kind, t, 10) for t, kind in KINDS.items()}
        play_the_lab(graph.node, events)
        began, wearing = time.monotonic(), cycle(worn)
        for index in count():
            stamp_ns = time.time_ns()
            camera.publish(frames[index % len(frames)], CAMERA, stamp_ns)
            for _, (topic, message) in zip(KINDS, wearing, strict=False):
                message.header.stamp = time_message(stamp_ns)
                headset[topic].publish(message)
            while (left := began + (index + 1) / RATE_HZ - time.monotonic()) > 0:
                graph.spin(left)
            if crashed := [name for name, process in nodes.items() if process.poll() is not None]:
                sys.exit(f"crashed: {crashed}")
            if (index + 1) % len(frames) == 0:  # Nobody is in view.
                samples.append(
                    (publishers(graph.node), {n: usage(p.pid) for n, p in nodes.items()})
                )
                if time.monotonic() - began > 60 * minutes:
                    break
    (before, early), (after, late) = samples[len(samples) // 10], samples[-1]
    print(dict(events), f"publishers: {before} to {after}", sep="\n")
    failed = after > before
    for name, then in early.items():
        now = late[name]
        memory = f"{then.own_mb:5.1f} to {now.own_mb:5.1f} MB"
        print(f"{name:14}{memory}, {then.threads} to {now.threads} threads")
        failed |= now.own_mb > 1.05 * then.own_mb or now.threads > then.threads
    sys.exit(int(failed))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
