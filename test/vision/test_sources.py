import time
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pyrealsense2
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from rclpy.serialization import serialize_message
from realsense_recording import write_recording
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from gaze_ros import Camera
from gaze_ros.core.errors import InputError
from gaze_ros.ros.camera_bag import write_camera_bag
from gaze_ros.ros.conversion import header_at, image_message
from gaze_ros.vision.pictures import read_picture
from gaze_ros.vision.sources import messages
from gaze_ros.vision.sources.bag import CameraTopics, paired_frames
from gaze_ros.vision.sources.choose import open_source
from gaze_ros.vision.sources.frame import Frame
from gaze_ros.vision.sources.realsense import DeviceClock

SMALL = Camera(300, 310, 158, 121, 320, 240, (0.1, -0.05, 0, 0, 0))
RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)


def frames_of(path):
    return list(open_source(str(path)).frames)


def image(pixels, encoding, *, padding=0, big_endian=False, stamp=0.0):
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    time = SimpleNamespace(sec=1, nanosec=round(stamp * 1e9))
    return SimpleNamespace(
        header=SimpleNamespace(stamp=time, frame_id=""),
        height=pixels.shape[0],
        width=pixels.shape[1],
        step=rows.shape[1],
        encoding=encoding,
        is_bigendian=big_endian,
        data=rows.tobytes(),
    )


def test_pictures_as_cameras_and_editors_save_them(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RGB)).save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(RGB).convert("RGBA").save(tmp_path / "顔.PNG")
    Image.fromarray(RGB[..., 0].astype(np.uint16) * 257).save(tmp_path / "deep.png")
    (tmp_path / "._turned.png").write_text("macOS's leavings")
    deep, turned, alpha = frames_of(tmp_path)
    assert_array_equal(turned.rgb, RGB)
    assert_array_equal(alpha.rgb, RGB)
    assert_array_equal(deep.rgb, RGB[..., [0, 0, 0]])


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_a_cut_picture_is_refused(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    Image.fromarray(np.tile(RGB, (30, 30, 1))).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="not a whole picture"):
        read_picture(path)


def write_video(path, milliseconds, options=None, rotation=0):
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream("h264", rate=30, width=64, height=48)
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for when in milliseconds:
            pixels = np.random.default_rng(when).integers(0, 90, (48, 64, 3), np.uint8)
            pixels[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = when, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def test_a_video_keeps_its_uneven_stamps_and_is_turned_upright(tmp_path):
    write_video(tmp_path / "phone.mp4", [0, 40, 200, 230], rotation=-90)
    frames = frames_of(tmp_path / "phone.mp4")
    assert [frame.stamp for frame in frames] == pytest.approx([0, 0.04, 0.2, 0.23])
    assert frames[0].size == (48, 64) and frames[0].rgb[:12, -12:].min() > 200


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})]
)
def test_a_cut_video_is_refused(tmp_path, name, options):
    path = tmp_path / name
    write_video(path, range(0, 6000, 40), options)
    assert len(frames_of(path)) == 150
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="not a whole video"):
        frames_of(path)


def test_encodings_and_padded_rows():
    assert_array_equal(messages.picture_of(image(RGB[..., ::-1].copy(), "bgr8", padding=5)), RGB)
    assert_array_equal(messages.picture_of(image(RGB[..., 0].copy(), "mono8")), RGB[..., 0])
    red = np.tile(np.array([[81, 90], [81, 240]], np.uint8), (2, 2, 1))
    assert_allclose(messages.picture_of(image(red, "yuv422_yuy2"))[0, 0], (255, 0, 0), atol=3)
    depth = np.array([[1, 1500]], ">u2")
    assert_array_equal(messages.depth_of(image(depth, "16UC1", big_endian=True)), [[1, 1500]])
    short = image(RGB, "rgb8")
    short.data = short.data[:-1]
    for message, cause in [(short, "fix its publisher"), (image(RGB, "bayer_rggb8"), "bayer")]:
        with pytest.raises(InputError, match=cause):
            messages.picture_of(message)


def test_depth_is_paired_whether_it_comes_early_late_or_never():
    topics = CameraTopics.beside("/camera/camera/color/image_raw")
    assert topics.depth == "/camera/camera/aligned_depth_to_color/image_raw"
    assert topics.info == "/camera/camera/color/camera_info"

    def colour(stamp):
        return topics.colour, image(RGB, "rgb8", stamp=stamp)

    def depth(stamp, value):
        return topics.depth, image(np.full((6, 8), value, np.uint16), "16UC1", stamp=stamp)

    stream = [depth(0, 1), colour(0), colour(0.03), depth(0.03, 2), colour(0.5)]
    early, late, never = paired_frames(stream, topics, "bag")
    assert (early.depth[0, 0], late.depth[0, 0], never.depth) == (1, 2, None)


def noise_frames(count, camera):
    rng = np.random.default_rng(1)
    return [
        Frame(
            rng.integers(0, 256, (240, 320, 3), np.uint8),
            10 + index / 30,
            "",
            index,
            np.full((240, 320), 1000 + index, np.uint16),
            camera,
        )
        for index in range(count)
    ]


def test_a_rosbag_comes_back_whole_and_a_cut_one_is_refused(tmp_path):
    written = noise_frames(4, SMALL)
    write_camera_bag(tmp_path / "bag", written)
    (file,) = (tmp_path / "bag").glob("*.db3")
    for path in (tmp_path / "bag", file):
        for before, after in zip(written, frames_of(path), strict=True):
            assert (after.camera, after.stamp) == (SMALL, pytest.approx(before.stamp))
            assert_array_equal(after.rgb, before.rgb)
            assert_array_equal(after.depth, before.depth)
    file.write_bytes(file.read_bytes()[:500_000])
    with pytest.raises(InputError, match="not a whole bag"):
        frames_of(tmp_path / "bag")


def test_the_sdk_plays_every_frame_with_depth_aligned_and_in_millimetres(tmp_path, monkeypatch):
    start = pyrealsense2.pipeline.start

    def start_on_a_busy_machine(*arguments):
        profile = start(*arguments)
        time.sleep(0.4)
        return profile

    monkeypatch.setattr(pyrealsense2.pipeline, "start", start_on_a_busy_machine)
    camera = Camera(300, 300, 160, 120, 320, 240)
    written = noise_frames(12, camera)
    for frame in written:
        frame.depth[:, 100:110] = 500
    write_recording(tmp_path / "d435.db3", written, baseline=0.05, depth_unit=0.0001)
    played = frames_of(tmp_path / "d435.db3")
    for before, after in zip(written, played, strict=True):
        assert (after.camera, after.stamp) == (camera, pytest.approx(before.stamp, abs=1e-4))
        assert_array_equal(after.rgb, before.rgb)
        # At half a metre, 5 cm of baseline moves the post by 300 * 0.05 / 0.5 pixels.
        assert after.depth[120, [135, 250]].tolist() == [500, 1000 + before.index]


def test_a_real_d435_recording(shared):
    frame, *_ = frames_of(shared / "data/d435/recording/single_depth_color_640x480.bag")
    assert frame.camera.fx == pytest.approx(613.2, abs=0.1)
    assert frame.rgb.shape[:2] == frame.depth.shape == (480, 640)
    assert 500 < np.median(frame.depth[frame.depth > 0]) < 4000


def test_device_stamps_keep_their_spacing_on_the_hosts_clock():
    assert DeviceClock().to_host(1000.00, arrival=1000.04) == 1000.00
    clock = DeviceClock()
    stamps = [clock.to_host(*pair) for pair in [(5.0, 1000.0), (5.1, 1000.13), (0.0, 1003.0)]]
    assert stamps == pytest.approx([1000.0, 1000.1, 1003.0])


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("MCAP", "NONE"), ("MCAP", "STORAGE"), ("SQLITE3", "MESSAGE"), ("SQLITE3", "FILE")],
)
def test_bags_of_each_storage_compressed_and_split(tmp_path, storage, compression):
    types, infos = get_typestore(Stores.ROS2_JAZZY), []
    for part in range(2):
        writer = Writer(tmp_path / f"part{part}", version=8, storage_plugin=StoragePlugin[storage])
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
        with writer:
            topic = writer.add_connection("/image_raw", "sensor_msgs/msg/Image", typestore=types)
            picture = image_message(header_at(1 + part, ""), np.full((4, 4, 3), part, np.uint8))
            writer.write(topic, 1 + part, serialize_message(picture))
        infos.append(yaml.safe_load((tmp_path / f"part{part}/metadata.yaml").read_text()))
    whole, second = (info["rosbag2_bagfile_information"] for info in infos)
    (name,) = second["relative_file_paths"]
    (tmp_path / "part1" / name).rename(tmp_path / "part0" / name)
    for key in ("relative_file_paths", "files"):
        whole[key] += second[key]
    (tmp_path / "part0/metadata.yaml").write_text(yaml.safe_dump(infos[0]))
    assert [frame.rgb.max() for frame in open_source(str(tmp_path / "part0")).frames] == [0, 1]
