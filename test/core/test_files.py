import cv2
import numpy as np
import pytest

from gaze_ros import Camera, Profile, read_camera
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing
from gaze_ros.core.tables import read_table

CAMERA = Camera(921.5, 920, 642, 359, 1280, 720, (0.1, -0.2, 0.001, 0, 0))
PLAIN = "fx: 921.5\nfy: 920\ncx: 642\ncy: 359\nwidth: 1280\nheight: 720\n"
DISTORTED = PLAIN + "distortion: [0.1, -0.2, 1e-3, 0, 0]\n"
ROS = """image_width: 1280
image_height: 720
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [921.5, 0., 642., 0., 920., 359., 0., 0., 1.]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0.1, -0.2, 0.001, 0.0, 0.0]
"""
PROFILE_VERSION_1 = (
    "version: 1\nweights: 0123e4\noffset_deg: [2, -3]\ngain: [1.1, 1.25]\ncone_scale: 0.7\n"
)


def written(folder, text, name="file.yaml"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize("text", [DISTORTED, ROS, "\ufeff" + ROS.replace("\n", "\r\n")])
def test_camera_files(tmp_path, text):
    assert read_camera(written(tmp_path, text)) == CAMERA


@pytest.mark.parametrize("name", ["camera.xml", "camera.yml", "camera.json"])
def test_what_opencv_writes(tmp_path, name):
    file = cv2.FileStorage(str(tmp_path / name), cv2.FILE_STORAGE_WRITE)
    file.write("camera_matrix", CAMERA.matrix)
    file.write("distortion_coefficients", np.array([CAMERA.distortion]))
    file.release()
    assert read_camera(tmp_path / name, size=(1280, 720)) == CAMERA
    with pytest.raises(InputError, match="these are 640x360"):
        read_camera(tmp_path / name, size=(640, 360))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no `key: value`"),
        (PLAIN.replace("fy: 920\n", ""), "`fy` is missing"),
        (PLAIN.replace("921.5", "921,5"), "decimal points"),
        (PLAIN.replace("921.5", "0"), "not calibrated"),
        (PLAIN + "distorsion: [1, 0, 0, 0]", "did you mean `distortion`"),
        (PLAIN + "fx: 3", "line 7: `fx` is given twice"),
        (PLAIN + "d: [1, 2", "line 7"),
        (ROS.replace("plumb_bob", "equidistant"), "equidistant"),
        (PLAIN.encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_camera_files(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_camera(written(tmp_path, text))


def test_a_version_1_profile_opens_and_saves(tmp_path):
    profile = Profile.load(written(tmp_path, PROFILE_VERSION_1))
    assert profile.weights == "0123e4"
    assert np.degrees(profile.correct(np.radians([10, 8]))) == pytest.approx([13, 7])
    profile.save(tmp_path / "again.yaml")
    assert Profile.load(tmp_path / "again.yaml") == profile


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("version: 1", "version: 2", "newer"), ("1.25", "12.5", "no eye has")]
)
def test_bad_profiles(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        Profile.load(written(tmp_path, PROFILE_VERSION_1.replace(old, new)))


@pytest.mark.parametrize(
    "text",
    [
        "file,yaw_deg\né.jpg,-1.5\n",
        "\ufeffFile; Yaw deg;\r\n;;\r\né.jpg; -1,5;\r\n",
        'My labels\n\nfile\tyaw_deg\n"é.jpg"\t-1.5',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (row,) = read_table(written(tmp_path, text), "file")
    assert (row.text("file"), row.number("yaw_deg")) == ("é.jpg", -1.5)


@pytest.mark.parametrize("line", ["a.jpg,left", "a.jpg,1,5"])
def test_a_bad_cell_names_its_line(tmp_path, line):
    with pytest.raises(InputError, match="line 3"):
        for row in read_table(written(tmp_path, f"file,yaw_deg\nb.jpg,1\n{line}\n"), "file"):
            row.number("yaw_deg")


def test_a_failed_write_leaves_the_earlier_file_alone(tmp_path):
    path = written(tmp_path, "earlier")
    with pytest.raises(ZeroDivisionError), replacing(path) as scratch:
        scratch.write_text("half")
        raise ZeroDivisionError
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]
