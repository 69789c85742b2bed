"""Each check passes on a sound set-up, and fails when that very thing is broken."""

import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from threading import Event, Thread

import pytest
from camera_driver import SMALL, Driver
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import String
from support import Outcome, looking

from gaze_ros.intent.mount import Mount
from gaze_ros.ros.transport import PROFILE_VARIABLES
from gaze_ros.sim.cell import layout


@contextmanager
def publishing(publish):
    done = Event()

    def loop():
        while not done.wait(0.04):
            publish()

    (thread := Thread(target=loop)).start()
    yield
    done.set()
    thread.join()


@pytest.fixture
def doctor(watch, cli, monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", watch.graph.environment["ROS_DOMAIN_ID"])

    def examine(publish, *options):
        with publishing(publish):
            outcome = cli("doctor", "--json", "--seconds", 2.5, *options)
        findings = Outcome(0, outcome.out, outcome.err).json
        failed = {f["check"]: f["message"] for f in findings if f["status"] == "failed"}
        assert outcome.status == bool(failed)
        return failed, {f["check"] for f in findings if f["status"] == "ok"}

    return examine


def test_a_sound_set_up_and_then_its_robots(watch, studio, doctor, robots, tmp_path):
    Mount("fr3_link0", "optical", layout.face_camera(1)).save(tmp_path / "mount.yaml")
    mount = watch.start("mount", file=tmp_path / "mount.yaml")
    cell, robot, driver = watch.start("cell", cameras=False), robots(), Driver(watch.node, studio)
    faults = watch.node.create_publisher(String, "cell/fault", 1)
    watch.until_said("cell_node", "simulated")
    options = "--arm", "fr3", "--robot", robot.url, "--seconds", 4
    failed, passed = doctor(driver, *options)
    assert not failed and len(passed) == 12
    faults.publish(String(data="reflex"))
    robot.freeze()
    watch.kill(mount)
    failed, _ = doctor(driver, *options)
    assert failed.keys() == {"arm", "Pepper", "tf"} and "reflex" in failed["arm"]
    assert "calibrate camera" in failed["tf"] and "check the robot" in failed["Pepper"]
    watch.kill(cell)
    failed, _ = doctor(driver, "--arm", "fr3", "--robot", robots("--without", "ALTextToSpeech").url)
    assert "nothing serves" in failed["arm"] and "ALTextToSpeech" in failed["Pepper"]


def test_weights_devices_topics_and_the_profile(doctor, tmp_path, monkeypatch):
    (tmp_path / "cut.safetensors").write_bytes(bytes(100))
    (tmp_path / "profile.xml").write_text('<profiles xmlns="http://www.eprosima.com"/>')
    monkeypatch.setenv(PROFILE_VARIABLES[0], str(tmp_path / "profile.xml"))
    failed, _ = doctor(lambda: None, "--model", tmp_path / "cut.safetensors", "--camera", 63)
    assert failed.keys() == {"weights", "devices", "topics", "transport"}
    assert "plug it in" in failed["devices"] and "start a camera" in failed["topics"]


def test_qos_lost_pictures_intrinsics_and_clocks(watch, studio, doctor):
    driver, frames = Driver(watch.node, studio, qos_profile_sensor_data), count()
    watch.node.create_subscription(Image, "color/image_raw", print, 1)
    driver.camera, driver.clock = replace(SMALL, width=640, height=480), lambda: time.time() - 5
    failed, _ = doctor(lambda: driver(colour=next(frames) % 4 == 0))
    assert failed.keys() >= {"QoS", "transport", "intrinsics", "stamps"}, failed
    assert "watcher" in failed["QoS"] and "fastdds.xml" in failed["transport"]
    assert "this resolution" in failed["intrinsics"] and "chrony" in failed["stamps"]


def test_depth_its_skew_and_a_small_face(watch, studio, doctor):
    driver = Driver(watch.node, studio)
    far = studio.frame(looking(at=(0, 0, 2.6)), camera=SMALL, depth=True)
    driver.frame, driver.depth_lag = replace(far, depth=far.depth.astype("f4")), 1.0
    failed, _ = doctor(driver)
    assert failed.keys() == {"depth", "stamps", "face size"}
    assert "metres" in failed["depth"] and "enable_sync" in failed["stamps"]
