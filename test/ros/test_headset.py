"""The headset's node, with selection on its rays."""

import signal
import time
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import PoseArray
from std_msgs.msg import String
from support import degrees_between, read_csv, vector
from vision_msgs.msg import Detection3D, Detection3DArray
from visualization_msgs.msg import MarkerArray

from gaze_ros.core.ray_messages import rays_of
from gaze_ros.ros import wiring
from gaze_ros.ros.headset import KINDS, WORLD_FRAME, headset_messages, write_headset_bag
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.xr.motion import STREAMS

MOTION = simulated_recording(2, seed=900, seconds=4).motion


def test_a_bag_gives_the_same_rays_with_and_without_ros(watch, cli, tmp_path):
    write_headset_bag(tmp_path / "bag", MOTION)
    heard = watch.listen(Detection3DArray, "gaze/rays")
    hands, markers = (
        watch.listen(String, "xr/attended_hand"),
        watch.listen(MarkerArray, "xr/markers"),
    )
    given = wiring.defaults(wiring.XR, bag=str(tmp_path / "bag"), record=str(tmp_path / "again"))
    _, player, recorder = map(watch.graph.run, wiring.xr(given))
    watch.until(lambda: player.poll() is not None)
    recorder.send_signal(signal.SIGINT)
    recorder.wait()
    rays = [rays_of(message, np.eye(4))[0] for message in heard]
    assert len(rays) > 100 and heard[0].header.frame_id == WORLD_FRAME and markers
    assert {message.data for message in hands} <= {"left", "right", ""}
    for bag in ("bag", "again"):
        assert cli("xr", "replay", tmp_path / bag, "--csv", tmp_path / "rays.csv").status == 0
        rows = {round(float(row["time_s"]), 3): row for row in read_csv(tmp_path / "rays.csv")}
        pairs = [
            (r.direction, vector(rows[t], "dir")) for r in rays if (t := round(r.stamp, 3)) in rows
        ]
        assert len(pairs) > 100 and np.median(degrees_between(*zip(*pairs, strict=True))) < 0.2
    assert cli("xr", "replay", tmp_path / "bag", "--world", "y_up").status == 2


def test_selection_works_on_its_rays_and_faults_are_named(watch):
    list(map(watch.graph.run, wiring.xr(wiring.defaults(wiring.XR, select=WORLD_FRAME))))
    outputs = {topic: watch.node.create_publisher(kind, topic, 10) for topic, kind in KINDS.items()}
    proposals = watch.listen(Detection3D, "selection/proposal")
    still = replace(
        MOTION, stamps=MOTION.stamps[:1], **{n: getattr(MOTION, n)[60:61] for n in STREAMS}
    )
    target = still.head_position + 0.5 * still.gaze
    still = replace(still, objects=np.stack([target + (0, 0.4, 0), target], axis=1))

    def wear(joints=20):
        for topic, message in headset_messages(still, time.time()):
            if isinstance(message, PoseArray):
                message.poses = message.poses[:joints]
            outputs[topic].publish(message)

    watch.until_said("xr_node", "7 joints", lambda: wear(7))
    watch.until(lambda: watch.call("selection/claim", wear).success, wear)
    watch.until(lambda: proposals and proposals[-1].id, wear)
    assert proposals[-1].results[0].hypothesis.class_id == "object 1"


def test_the_demo_needs_no_data(cli, tmp_path):
    outcome = cli("demo", "xr", "--output", tmp_path / "demo.mp4")
    assert float(outcome.out.partition("error of ")[2].partition("°")[0]) < 9, outcome.err
    assert (tmp_path / "demo.mp4").stat().st_size > 20_000
