"""Attention and Pepper as real nodes."""

import re
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from hri_msgs.msg import EngagementLevel, Gaze, IdsList
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rclpy.serialization import serialize_message
from std_msgs.msg import String
from support import looking
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import unit
from gaze_ros.core.headers import seconds
from gaze_ros.core.samples import GazeRay
from gaze_ros.core.transforms import inverse, moved, rigid
from gaze_ros.intent.mount import Mount
from gaze_ros.robots.pepper import head
from gaze_ros.robots.pepper.session import PASSWORD_VARIABLE
from gaze_ros.ros import wiring
from gaze_ros.ros.bag_writer import BagWriter
from gaze_ros.ros.conversion import (
    header_at,
    image_message,
    info_message,
    point_message,
    rays_message,
)
from gaze_ros.ros.frames import link_message
from gaze_ros.sim.sensor import PEPPER_VGA

pytest.importorskip("qi", reason="libqi has no wheel for this Python")
EYES, BESIDE = np.array([1.2, 0.4, 0.5]), rigid(head.HEAD_FROM_CAMERA[:3, :3], (0, -0.5, 0.2))


def changes(messages):
    pairs = [(seconds(m.header), list(m.ids)) for m in messages]
    return [now for then, now in zip([(0, []), *pairs], pairs, strict=False) if now[1] != then[1]]


def test_a_camera_beside_the_robot_and_its_replay(watch, robots, tmp_path):
    robot, bag = robots(), tmp_path / "bag"
    Mount("torso", "optical", BESIDE).save(tmp_path / "mount.yaml")
    given = wiring.defaults(
        wiring.PEPPER, robot=robot.url, camera="none", greeting="Hi: ^run(x) 42", record=str(bag)
    )
    given |= {"mount": str(tmp_path / "mount.yaml")}
    watch.graph.environment[PASSWORD_VARIABLE] = "hunter2"
    starts = [s for s in wiring.pepper(given) if s.node not in ("gaze", "face_detector")]
    live = list(map(watch.graph.run, starts))
    engaged = watch.listen(IdsList, "attention/engaged")
    gazing = watch.listen(Gaze, "/humans/interactions/gazing")
    levels = watch.listen(EngagementLevel, "/humans/persons/bcdfg/engagement_status")
    rays = watch.node.create_publisher(Detection3DArray, "gaze/rays", 100)

    def rays_at(target):
        aim = unit(target - EYES)
        ray = GazeRay(
            id="bcdfg",
            stamp=0,
            origin=EYES,
            direction=aim,
            raw_direction=aim,
            sigma=0.1,
            valid=True,
        ).in_frame(inverse(BESIDE))
        return lambda: rays.publish(rays_message(header_at(time.time(), "optical"), [ray]))

    at_camera = rays_at(BESIDE[:3, 3])
    at_robot = rays_at(moved(head.torso_from_head((0, 0)), head.FACE))
    watch.until(lambda: levels and rays.get_subscription_count() == 2, at_camera)
    watch.until_said("pepper_node", "connected", at_camera)
    watch.wait(2, at_camera)
    assert not robot.calls and not gazing
    watch.until(lambda: robot.told("setAngles"), at_robot)
    assert robot.said == ["Hi: run(x) 42"] and (gazing[0].sender, gazing[0].receiver) == (
        "bcdfg",
        "",
    )
    assert robot.told("setAngles")[0][1] == pytest.approx(head.angles_towards(EYES), abs=1e-3)
    (page,) = re.findall(r"```python\n(.*?)```", Path("docs/pepper.md").read_text("utf-8"), re.S)
    helper = subprocess.Popen([sys.executable, "-c", page], env=watch.graph.environment)
    watch.until(lambda: len(robot.said) == 2, at_robot)
    helper.kill()
    watch.until(lambda: robot.told("resumeAwareness") and levels[-1].level == 1, at_camera)
    assert robot.said[2:] == ["Goodbye!"] and {m.level for m in levels} == {1, 2, 3, 4}
    watch.wait(0.5, at_camera)
    robot.freeze()
    watch.until_said("pepper_node", robot.url, at_camera)
    for process in live:
        process.send_signal(signal.SIGINT)
    watch.until(lambda: all(process.poll() is not None for process in live))
    assert not any(b"hunter2" in file.read_bytes() for file in bag.iterdir())

    expected, said = changes(engaged), watch.listen(String, "pepper/stand_in/said")
    engaged.clear()
    with pytest.raises(InputError, match="must not drive"):
        wiring.pepper(given | {"bag": str(bag)})
    assert watch.start("pepper", robot=robot.url, use_sim_time=True).wait(30) == 2
    replay = wiring.pepper(given | {"bag": str(bag), "robot": "", "record": ""})
    *nodes, player = (replace(s, parameters=s.parameters | {"use_sim_time": True}) for s in replay)
    list(map(watch.graph.run, nodes))
    watch.until_said("pepper_node", "stand-in")
    playing = watch.graph.run(player)
    watch.until(lambda: playing.poll() is not None)
    assert changes(engaged) == expected and len(expected) == 2
    assert [message.data for message in said] == ["Hi: run(x) 42", "Goodbye!"]


def test_a_bag_of_peppers_own_camera_on_its_turning_head(watch, studio, tmp_path):
    bag, eyes, mounted = (
        BagWriter(tmp_path / "bag"),
        np.array([1.1, 0.2, 0.5]),
        head.HEAD_FROM_CAMERA,
    )
    for frame in range(35):
        stamp, torso_from_head = 100 + frame / 10, head.torso_from_head((0.01 * frame, -0.1))
        at, face = moved(
            inverse(torso_from_head @ mounted), [eyes, moved(torso_from_head, head.FACE)]
        )
        rgb = studio.frame(looking(face, at=at), camera=PEPPER_VGA, stamp=stamp).rgb
        optical, fixed = header_at(stamp, head.CAMERA_FRAME), header_at(0, "Head")
        messages = {
            "/tf": TFMessage(
                transforms=[link_message(header_at(stamp, "torso"), "Head", torso_from_head)]
            ),
            "/camera/front/camera_info": info_message(optical, PEPPER_VGA),
            "/camera/front/image_raw": image_message(optical, rgb),
            "/camera/bottom/image_raw": image_message(optical, rgb[::8, ::8]),
        }
        if frame == 0:
            messages["/tf_static"] = TFMessage(
                transforms=[link_message(fixed, head.CAMERA_FRAME, mounted)]
            )
        for topic, message in messages.items():
            bag.write(topic, type(message), round(stamp * 1e9), serialize_message(message))
    bag.close()
    starts = wiring.pepper(wiring.defaults(wiring.PEPPER, bag=str(tmp_path / "bag")))
    *nodes, player = (replace(s, parameters=s.parameters | {"use_sim_time": True}) for s in starts)
    said, engaged = (
        watch.listen(String, "pepper/stand_in/said"),
        watch.listen(IdsList, "attention/engaged"),
    )
    list(map(watch.graph.run, nodes))
    watch.until(lambda: all(watch.status(f"{node.node}_node")["message"] for node in nodes))
    playing = watch.graph.run(player)
    watch.until(lambda: said and playing.poll() is not None)
    assert said[0].data.startswith("Hello") and 101.4 <= changes(engaged)[0][0] < 103


def test_a_raised_head_tells_a_look_above_the_camera_from_one_into_it(watch):
    watch.start("attention", head_frame="camera")
    rays = watch.node.create_publisher(Detection3DArray, "gaze/rays", 10)
    tf = watch.node.create_publisher(TFMessage, "/tf", 10)
    eyes, aim = np.array([0, 0, 1.0]), unit([0, -0.22, -1])
    ray = GazeRay(
        id="a", stamp=0, origin=eyes, direction=aim, raw_direction=aim, sigma=0.11, valid=True
    )

    def look(head_rise):
        header, ahead = header_at(time.time(), "optical"), unit([0, -head_rise, -1])
        axes = np.column_stack([ahead, (1, 0, 0), np.cross(ahead, (1, 0, 0))])
        tf.publish(TFMessage(transforms=[link_message(header, "face_a", rigid(axes, eyes))]))
        rays.publish(rays_message(header, [ray]))

    def contact():
        return float(watch.status("attention_node").get("contact", "").removeprefix("a:") or "nan")

    watch.until(lambda: contact() < 0.3, lambda: look(0.35))
    watch.until(lambda: contact() > 0.5, lambda: look(0))


def test_the_drivers_topics_serve_too_and_stale_engagement_does_nothing(watch):
    node = watch.start("pepper", via="topics")
    speech = watch.listen(String, "/speech")
    turns = watch.listen(JointAnglesWithSpeed, "/joint_angles")
    engaged, eyes, tf = (
        watch.node.create_publisher(kind, topic, 10)
        for kind, topic in (
            (IdsList, "attention/engaged"),
            (PointStamped, "attention/eyes"),
            (TFMessage, "/tf"),
        )
    )

    def engage(age):
        header = header_at(time.time() - age, "torso")
        link = link_message(header, "Head", head.torso_from_head((-0.3, 0.1)))
        tf.publish(TFMessage(transforms=[link]))
        engaged.publish(IdsList(header=header, ids=["bcdfg"]))
        eyes.publish(PointStamped(header=header, point=point_message(EYES)))

    watch.until_said("pepper_node", "stale", lambda: engage(60))
    assert not speech and not turns
    watch.until(lambda: speech and turns, lambda: engage(0))
    node.send_signal(signal.SIGINT)
    watch.until(lambda: len(turns) == 2)
    assert [message.data for message in speech] == ["Hello! Can I help you?"]
    assert list(turns[1].joint_angles) == pytest.approx([-0.3, 0.1], abs=1e-5)


def test_the_demo_greets_a_look_and_not_a_glance_or_a_phone(cli, tmp_path):
    outcome = cli("demo", "pepper", "--output", tmp_path / "demo.mp4")
    assert '"Hello! Can I help you?" as the visitor looks at the robot' in outcome.out, outcome.err
    assert "Goodbye!" in outcome.out and "away again" not in outcome.out
    assert (tmp_path / "demo.mp4").stat().st_size > 20_000
