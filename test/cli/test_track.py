import shutil

import numpy as np
import pytest
from support import CAMERA, degrees_between, looking, read_csv, vector

from gaze_ros.ros.camera_bag import write_camera_bag
from gaze_ros.vision.pictures import write_picture
from gaze_ros.vision.sources.choose import open_source
from gaze_ros.vision.video_file import writing_video

HEADER = (
    "source,frame,time_s,face,origin_x,origin_y,origin_z,dir_x,dir_y,dir_z,sigma_deg,valid,"
    "depth_source\n"
)
CAMERA_FILE = "{fx: 921, fy: 921, cx: 642, cy: 359, width: 1280, height: 720}"
POSE = looking((0.3, 0.2, 0), at=(-0.2, 0, 0.9))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, studio):
    folder = tmp_path_factory.mktemp("inputs")
    frames = [studio.frame(POSE, stamp=1 + k / 10, depth=True) for k in range(4)]
    write_camera_bag(folder / "bag", frames)
    with writing_video(folder / "clip.mp4") as add:
        for frame in frames:
            add(frame.rgb, frame.stamp)
    (folder / "stills").mkdir()
    for name in ("a.jpg", "b.png"):
        write_picture(folder / "stills" / name, frames[0].rgb)
    (folder / "camera.yaml").write_text(CAMERA_FILE)
    return folder


@pytest.mark.parametrize(
    ("name", "rows", "ids", "depth_source"),
    [
        ("bag", 4, 1, "depth"),
        ("clip.mp4", 4, 1, "face_size"),
        ("stills", 2, 2, "face_size"),
        ("stills/a.jpg", 1, 1, "face_size"),
    ],
)
def test_each_kind_of_input(inputs, tmp_path, cli, name, rows, ids, depth_source):
    camera = () if name == "bag" else ("--camera", inputs / "camera.yaml")
    outputs = ("--csv", tmp_path / "rays.csv", "--video", tmp_path / "rays.mp4")
    assert cli("track", inputs / name, *camera, *outputs).status == 0
    assert (tmp_path / "rays.csv").read_text().startswith(HEADER)
    table = read_csv(tmp_path / "rays.csv")
    assert [int(row["frame"]) for row in table] == list(range(rows))
    assert len({row["face"] for row in table}) == ids
    for row in table:
        assert (row["valid"], row["depth_source"]) == ("1", depth_source)
        assert row["source"].startswith(str(inputs / name))
        assert degrees_between(vector(row, "dir"), POSE.gaze) < 8
        assert np.linalg.norm(vector(row, "origin") - POSE.position) < 0.12
    drawn = list(open_source(str(tmp_path / "rays.mp4")).frames)
    assert len(drawn) == rows and drawn[0].size == (CAMERA.width, CAMERA.height)
    red, green, _ = np.moveaxis(drawn[0].rgb.astype(int), 2, 0)
    assert (green > red + 80).sum() > 200


def test_without_intrinsics_it_says_what_it_assumes(inputs, cli, caplog):
    outcome = cli("track", inputs / "stills")
    assert outcome.out.startswith(HEADER) and outcome.out.count("\n") == 3
    assert caplog.text.count("70° horizontal field") == 1


def test_a_name_cannot_become_a_formula(inputs, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(inputs / "stills/a.jpg", "=1+1.jpg")
    assert cli("track", "=1+1.jpg").out.splitlines()[1].startswith("./=1+1.jpg,")


def test_bad_input_is_one_line_and_leaves_earlier_outputs(inputs, tmp_path, cli):
    work, outputs = tmp_path / "work", tmp_path / "outputs"
    shutil.copytree(inputs / "stills", work / "stills")
    (work / "stills/b.png").write_bytes((inputs / "stills/b.png").read_bytes()[:9000])
    (work / "cut.mp4").write_bytes((inputs / "clip.mp4").read_bytes()[:9000])
    (work / "empty.mp4").touch()
    (work / "nothing").mkdir()
    (work / "notes.txt").write_text("no video " * 500)
    (work / "junk.db3").write_text("no database " * 500)
    (work / "small.yaml").write_text(CAMERA_FILE.replace("1280", "640"))
    outputs.mkdir()
    earlier = {outputs / "rays.csv": "earlier rows", outputs / "rays.mp4": "earlier video"}
    for path, text in earlier.items():
        path.write_text(text)
    for arguments, cause in [
        ((work / "absent.mp4",), "does not exist"),
        ((work / "empty.mp4",), "is empty"),
        ((work / "cut.mp4",), "not a whole video"),
        ((work / "notes.txt",), "not a whole video"),
        ((work / "junk.db3",), "not a whole bag"),
        ((work / "nothing",), "no pictures"),
        ((work / "stills", "--camera", inputs / "camera.yaml"), "b.png"),
        ((inputs / "clip.mp4", "--camera", work / "notes.txt"), "notes.txt"),
        ((inputs / "clip.mp4", "--camera", work / "small.yaml"), "640x720"),
        ((inputs / "clip.mp4", "--model", "paper"), "gaze-ros train"),
        ((inputs / "bag", "--topic", "/other"), "/color/image_raw"),
        ((inputs / "clip.mp4", "--threads", "many"), "--threads"),
        (("63",), "no webcam 63"),
        ((outputs / "rays.mp4",), "would be overwritten"),
    ]:
        options = ("--csv", outputs / "rays.csv", "--video", outputs / "rays.mp4")
        assert cli("track", *arguments, *options).refused(cause)
        assert {path: path.read_text() for path in outputs.iterdir()} == earlier
