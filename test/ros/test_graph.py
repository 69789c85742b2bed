"""The real nodes, each in a process of its own."""

import time
from dataclasses import replace

import numpy as np
import pytest
from hri_msgs.msg import FacialActionUnits, FacialLandmarks, IdsList, NormalizedRegionOfInterest2D
from numpy.testing import assert_allclose, assert_array_equal
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from realsense_recording import write_recording
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from support import CAMERA, degrees_between, looking, read_csv, vector
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from gaze_ros import Profile
from gaze_ros.core.bags import reading
from gaze_ros.core.headers import nanoseconds, seconds
from gaze_ros.networks.weights import Weights
from gaze_ros.ros.camera_bag import write_camera_bag
from gaze_ros.ros.conversion import image_message, info_message, time_message
from gaze_ros.ros.live_source import open_topics
from gaze_ros.vision.pictures import read_picture
from gaze_ros.vision.sources import messages

PEOPLE = [
    looking((0.2, 0.25, 0), at=(-0.25, 0, 0.9), who=1),
    looking((-0.1, -0.2, 0), at=(0.3, 0.05, 1.1), who=2),
]
SMALL = replace(CAMERA, cx=200, cy=160, width=400, height=320)


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def rotation(q):
    return Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()


def direction(detection):
    return rotation(detection.results[0].pose.pose.orientation)[:, 2]


class FakeDriver:
    """Publishes one picture as a camera's driver would, by best effort."""

    def __init__(self, watch, rgb):
        self.rgb, self.camera, self.encoding, self.depth = rgb, SMALL, "rgb8", None
        self._colour, self._info, self._depth = (
            watch.node.create_publisher(kind, topic, qos_profile_sensor_data)
            for kind, topic in (
                (Image, messages.COLOUR_TOPIC),
                (CameraInfo, messages.INFO_TOPIC),
                (Image, messages.DEPTH_TOPIC),
            )
        )
        self._frames, self.noise = 0, 1  # Without noise, it would seem frozen after some seconds.

    def __call__(self):
        self._frames += 1  # Stamps count frames, so that a slow machine opens no gap in them.
        header = Header(stamp=time_message(10**9 + self._frames * 10**7), frame_id="optical")
        if self.camera:
            self._info.publish(info_message(header, self.camera))
        if self.depth is not None:
            self._depth.publish(image_message(header, self.depth))
        picture = image_message(header, self.rgb ^ (self._frames % 2 * self.noise))
        picture.encoding = self.encoding
        self._colour.publish(picture)


def test_a_replayed_bag_gives_the_true_rays_and_their_recording_replays(
    watch, studio, tmp_path, cli
):
    scene = studio.frame(*PEOPLE, depth=True)
    write_camera_bag(tmp_path / "in", (replace(scene, stamp=100 + k / 10) for k in range(30)))
    rays, frames = watch.listen(Detection3DArray, "gaze/rays"), watch.listen(TFMessage, "/tf")
    markers = watch.listen(MarkerArray, "gaze/markers")
    watch.start("gaze", use_sim_time=True)
    watch.start("face_detector")
    recorder = watch.start("recorder", output=tmp_path / "out")
    watch.until(lambda: watch.node.count_subscribers("/gaze/rays") == 2)
    player = watch.start("player", input=tmp_path / "in", clock=True, wait_for_listeners=2)
    watch.until(lambda: player.poll() is not None)
    assert player.returncode == 0

    both = [message for message in rays if len(message.detections) == 2]
    assert len({d.id for message in rays for d in message.detections}) == 2 and both
    assert both[-1].header.frame_id == "camera_color_optical_frame"
    assert nanoseconds(both[-1].header) in range(100 * 10**9, 103 * 10**9, 10**8)
    transforms = {t.child_frame_id: t.transform for m in frames for t in m.transforms}
    ordered = sorted(both[-1].detections, key=lambda d: d.results[0].pose.pose.position.x)
    for detection, truth in zip(ordered, PEOPLE, strict=True):
        result = detection.results[0]
        assert result.hypothesis.score == 1
        assert np.linalg.norm(xyz(result.pose.pose.position) - truth.position) < 0.02
        assert degrees_between(direction(detection), truth.gaze) < 8
        assert 2 < np.degrees(result.pose.covariance[21] ** 0.5) < 8
        face, gaze = (transforms[f"{kind}_{detection.id}"] for kind in ("face", "gaze"))
        assert_allclose(xyz(face.translation), truth.position, atol=0.02)
        out_of_face, _, to_scalp = rotation(face.rotation).T
        assert degrees_between(out_of_face, truth.facing) < 12 and to_scalp[1] < -0.9
        _, down, along = (rotation(face.rotation) @ rotation(gaze.rotation)).T
        assert degrees_between(along, direction(detection)) < 0.5 and down[1] > 0.8
    assert max(sum(m.type == Marker.ARROW for m in array.markers[1:]) for array in markers) == 4

    watch.graph.stop()
    assert recorder.returncode == 0
    with reading(tmp_path / "out") as bag:
        assert "sensor_msgs/msg/Image" not in {c.msgtype for c in bag.connections}
        (stored,) = [c for c in bag.connections if c.topic == "/gaze/rays"]
        recorded = [bag.deserialize(raw, stored.msgtype) for *_, raw in bag.messages([stored])]
    live = {nanoseconds(message.header): message for message in rays}
    assert {d.id for m in recorded for d in m.detections} == {d.id for d in ordered}
    rays.clear()
    watch.start("player", input=tmp_path / "out", speed=0.5)
    replayed = watch.until(lambda: [m for m in rays if len(m.detections) == 2])[0]
    assert replayed == live[nanoseconds(replayed.header)]

    assert cli("export", tmp_path / "out", "--csv", tmp_path / "rays.csv").status == 0
    rows = read_csv(tmp_path / "rays.csv")
    assert len(rows) == sum(len(message.detections) for message in recorded)
    for detection, truth in zip(ordered, PEOPLE, strict=True):
        last = [row for row in rows if row["face"] == detection.id][-1]
        assert degrees_between(vector(last, "dir"), truth.gaze) < 8
        assert_allclose(vector(last, "origin"), truth.position, atol=0.02)
    assert cli("export", tmp_path / "in").refused("use `track`")
    assert cli("export", tmp_path / "out", "--topic", "objects").refused("no rays")
    assert cli("export", tmp_path / "missing").refused("missing")


def test_diagnostics_name_each_fault_and_the_node_recovers(watch, studio):
    rays = watch.listen(Detection3DArray, "gaze/rays")
    watch.start("gaze")
    status = watch.until_said("gaze_node", "/color/image_raw is silent, and nothing publishes it")
    assert status["level"] == b"\x02"
    driver = FakeDriver(watch, studio.frame(looking(), camera=SMALL).rgb)
    driver.camera = None
    watch.until_said("gaze_node", "no usable CameraInfo", driver)
    driver.camera = CAMERA
    watch.until_said("gaze_node", "CameraInfo is for 1280x720", driver)
    driver.camera, driver.encoding = SMALL, "bayer_rggb8"
    watch.until_said("gaze_node", "bayer_rggb8", driver)
    assert not rays
    driver.encoding = "rgb8"
    watch.until_said("gaze_node", "start face_detector_node", driver)
    watch.start("face_detector")
    watch.until(lambda: "face_size" in watch.status("gaze_node")["faces"], driver)
    driver.depth = np.full((100, 100), 800, np.uint16)
    watch.until_said("gaze_node", "aligned to colour", driver)
    driver.depth = np.full((320, 400), 0.75, np.float32)
    watch.until_said("gaze_node", "OK", driver)
    driver.noise = 0
    watch.until_said("gaze_node", "the picture never changes", driver)
    driver.noise = 1
    watch.until_said("gaze_node", "OK", driver)
    watch.until(lambda: rays[-1].detections[0].results[0].pose.pose.position.z == 0.75, driver)


def test_a_qos_mismatch_is_named(watch):
    driver = FakeDriver(watch, np.zeros((320, 400, 3), np.uint8))
    watch.start("gaze", reliability="reliable")
    assert "/color/image_raw" in watch.until_said("gaze_node", "QoS mismatch", driver)["message"]


def test_a_faces_topics_and_profile_come_and_go_with_it(watch, studio, tmp_path):
    open_eyes, shut = (studio.frame(looking(blink=(b, b)), camera=SMALL).rgb for b in (0, 1))
    driver, tracked = FakeDriver(watch, open_eyes), watch.listen(IdsList, "/humans/faces/tracked")
    rays, raw = (watch.listen(Detection3DArray, f"gaze/{name}") for name in ("rays", "raw_rays"))
    watch.start("gaze")
    watch.start("face_detector")
    (face,) = watch.until(lambda: tracked and tracked[-1].ids, driver)
    kinds = {"roi": NormalizedRegionOfInterest2D, "landmarks": FacialLandmarks, "cropped": Image}
    kinds |= {"aligned": Image, "facs": FacialActionUnits}
    heard = {
        name: watch.listen(kind, f"/humans/faces/{face}/{name}") for name, kind in kinds.items()
    }
    watch.until(lambda: all(heard.values()) and raw, driver)
    roi, points = heard["roi"][-1], heard["landmarks"][-1].landmarks
    assert roi.xmin < points[36].x < 0.5 < points[45].x < roi.xmax and points[0].c == 0
    assert (points[36].y, roi.c) == pytest.approx((0.5, 1), abs=0.03)
    assert messages.picture_of(heard["cropped"][-1]).shape == (128, 128, 3)
    assert heard["facs"][-1].intensity[43] < 0.2

    client = watch.node.create_client(SetParameters, "/gaze_node/set_parameters")
    watch.until(client.service_is_ready, driver)

    def give(weights):
        Profile(weights, offset=(0.3, 0)).save(tmp_path / "me.yaml")
        value = Parameter("profile", value=f"{face}={tmp_path / 'me.yaml'}").to_parameter_msg()
        answer = client.call_async(SetParameters.Request(parameters=[value]))
        return watch.until(answer.result, driver).results[0]

    assert "calibrate person" in give("other weights").reason
    before = direction(rays[-1].detections[0])
    assert give(Weights.load("compact").fingerprint).successful
    watch.until(lambda: degrees_between(direction(rays[-1].detections[0]), before) > 15, driver)

    driver.rgb = shut
    watch.until(lambda: heard["facs"][-1].intensity[[43, 45]].min() > 0.5, driver)
    watch.until(lambda: rays[-1].detections[0].results[0].hypothesis.score == 0, driver)
    watch.until(lambda: not tracked[-1].ids)  # The camera has stopped.
    watch.until(lambda: not watch.node.count_publishers(f"/humans/faces/{face}/roi"))
    watch.until(lambda: watch.status("gaze_node").get("calibrated") == "")


def test_the_realsense_node_waits_for_its_device_and_then_publishes(watch, studio, tmp_path):
    scene, recording = studio.frame(looking(), camera=SMALL, depth=True), tmp_path / "d435.db3"
    colour, depth = (watch.listen(Image, t) for t in (messages.COLOUR_TOPIC, messages.DEPTH_TOPIC))
    info = watch.listen(CameraInfo, messages.INFO_TOPIC)
    watch.start("realsense", recording=recording)
    watch.until_said("realsense_node", "does not play")
    write_recording(tmp_path / "new.db3", [replace(scene, stamp=1 + k / 30) for k in range(10)])
    (tmp_path / "new.db3").rename(recording)
    watch.until(lambda: len(colour) > 12 and depth and info)
    assert_array_equal(messages.picture_of(colour[-1]), scene.rgb)
    assert messages.camera_of(info[-1]) == SMALL
    assert np.median(messages.depth_of(depth[-1])[140:180, 180:220]) == pytest.approx(790, abs=20)
    assert seconds(colour[-1].header) == pytest.approx(time.time(), abs=120)


def test_the_command_line_reads_a_running_camera(watch, studio, tmp_path, monkeypatch):
    scene = studio.frame(looking(), camera=SMALL, depth=True)
    write_camera_bag(tmp_path / "bag", (replace(scene, stamp=1 + k / 10) for k in range(30)))
    watch.start("player", input=tmp_path / "bag")
    watch.until(lambda: watch.node.count_publishers("/color/image_raw"))
    monkeypatch.setenv("ROS_DOMAIN_ID", watch.graph.environment["ROS_DOMAIN_ID"])
    frames = open_topics("/").frames
    frame = next(frames)
    frames.close()
    assert frame.camera == SMALL
    assert_array_equal(frame.rgb, scene.rgb)


@pytest.mark.parametrize(
    ("node", "parameters", "cause"),
    [
        ("gaze", {"model": "paper"}, "gaze-ros train"),
        ("gaze", {"threads": 0}, "1 to 256"),
        ("player", {"input": "absent.mp4"}, "does not exist"),
    ],
)
def test_a_bad_parameter_is_one_line(watch, capfd, node, parameters, cause):
    assert watch.start(node, **parameters).wait(timeout=60) == 2
    (line,) = capfd.readouterr().err.strip().splitlines()
    assert cause in line


def test_the_demo_draws_a_ray_on_the_portrait(cli, tmp_path):
    assert cli("demo", "--output", tmp_path / "demo.png").status == 0
    red, green, _ = np.moveaxis(read_picture(tmp_path / "demo.png").astype(int), 2, 0)
    rows, columns = np.nonzero(green > red + 150)
    assert len(rows) > 300 and rows.max() < 320 and 450 < np.median(columns) < 750
    assert cli("demo", "--input", "absent.mp4", "--output", tmp_path / "demo.png").refused("absent")


def test_dropped_pictures_are_counted(watch):
    watch.start("gaze")
    driver = FakeDriver(watch, np.zeros((SMALL.height, SMALL.width, 3), np.uint8))

    def one_in_four_lost():
        driver._frames += driver._frames % 4 == 3
        driver()

    watch.until(lambda: int(watch.status("gaze_node").get("frames", 0)) > 40, one_in_four_lost)
    assert 0.2 < float(watch.status("gaze_node")["dropped_share"]) < 0.5
