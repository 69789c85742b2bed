import json
import subprocess
import sys
from itertools import count

import numpy as np
import pytest
from sensor_msgs.msg import JointState

from gaze_ros.intent.mount import Mount
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.ros.camera_output import CameraOutput
from gaze_ros.sim.cell import layout
from gaze_ros.sim.cell.hand_eye import MARKER_SIDE, marker_pictures
from gaze_ros.sim.sensor import D435_720P
from gaze_ros.vision.sources.frame import Frame


def test_a_guided_arm_and_its_rendered_marker_give_the_cameras_true_pose(watch, tmp_path):
    truth, output = layout.face_camera(1.0), tmp_path / "mount.yaml"
    options = ["--marker-side", str(MARKER_SIDE), "--poses", "10", "--json", "--output", output]
    command = [sys.executable, "-m", "gaze_ros.cli", "calibrate", "camera", "ros:/", *options]
    process = subprocess.Popen(command, env=watch.graph.environment, stdout=subprocess.PIPE)
    watch.graph.processes.append(process)
    camera = CameraOutput(watch.node, "optical", depth=False)
    states = watch.node.create_publisher(JointState, "/franka/joint_states", 1)
    pictures, frames, names = (
        marker_pictures(truth, np.random.default_rng(3)),
        count(),
        Arm.load("fr3").joints,
    )
    pose = []

    def guide():
        if (frame := next(frames)) % 8 == 0:
            pose[:] = next(pictures)
        states.publish(JointState(name=names, position=pose[1].tolist()))
        camera.publish(Frame(pose[0], 0, "", 0), D435_720P, 10**9 + frame * 2 * 10**8)

    watch.until(lambda: process.poll() is not None, guide)
    pictures.close()
    assert json.loads(process.stdout.read())["held_out_mm"] < 3
    mount = Mount.load(output)
    assert mount.camera_frame == "optical"
    assert mount.base_from_camera == pytest.approx(truth, abs=0.005)
