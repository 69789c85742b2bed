"""Small files in each published layout, labelled by the authors' formulas and not by ours."""

import json

import h5py
import numpy as np
import pytest
from scipy.io import savemat
from support import CAMERA, looking

from gaze_ros import Camera
from gaze_ros.networks.weights import Weights
from gaze_ros.training.datasets.layouts import open_dataset
from gaze_ros.vision.landmarks import NAMES
from gaze_ros.vision.pictures import write_picture

TARGETS = [(-0.2, -0.15, 0), (0.25, 0.1, 0), (0.2, -0.2, 0)]


def pitch_yaw(gaze):
    return np.arcsin(-gaze[1]), np.arctan2(-gaze[0], -gaze[2])


def normalised(studio, who, side, focal, distance):
    camera = Camera(focal, focal, side / 2, side / 2, side, side)
    poses = [looking(target, at=(0, -0.02, distance), who=who) for target in TARGETS]
    bgr = np.array([studio.frame(pose, camera=camera).rgb[..., ::-1] for pose in poses])
    return bgr, np.array([pitch_yaw(pose.gaze) for pose in poses])


def write_mpii_original(folder, studio):
    for who in (1, 2):
        home, lines = folder / f"p{who:02}", []
        (home / "Calibration").mkdir(parents=True)
        (home / "day01").mkdir()
        calibration = {"cameraMatrix": CAMERA.matrix, "distCoeffs": np.zeros((1, 5))}
        savemat(home / "Calibration/Camera.mat", calibration)
        for index, target in enumerate(TARGETS):
            pose = looking(target, at=(0.15, 0.05, 0.6), who=who)
            write_picture(home / f"day01/{index:04}.jpg", studio.frame(pose).rgb)
            corners = CAMERA.project([pose.points()[name] for name in NAMES[:6]]).round().ravel()
            numbers = [0, 0, *corners, *[0] * 6, *1000 * pose.position, *1000 * pose.target]
            lines.append(f"day01/{index:04}.jpg {' '.join(map(str, numbers))} left\n")
        (home / f"p{who:02}.txt").write_text("".join(lines))


def write_mpii_normalised(folder, studio):
    for who in (1, 2):
        bgr, labels = normalised(studio, who, 448, 1600, 0.6)
        with h5py.File(folder / f"p{who:02}.mat", "w", userblock_size=512) as file:
            file["Data/data"] = bgr.transpose(0, 3, 1, 2).astype(np.float32)
            file["Data/label"] = np.pad(labels, ((0, 0), (0, 14)))


def write_xgaze(folder, studio):
    split = {"train": ["subject0001.h5", "subject0002.h5"], "test": ["subject0003.h5"]}
    (folder / "train_test_split.json").write_text(json.dumps(split))
    for part, names in split.items():
        (folder / part).mkdir()
        for name in names:
            with h5py.File(folder / part / name, "w") as file:
                file["face_patch"], labels = normalised(studio, int(name[7:11]), 224, 960, 0.6)
                if part == "train":
                    file["face_gaze"] = labels
    return labels


def write_columbia(folder, studio):
    for who in (1, 2):
        (folder / f"{who:04}").mkdir()
        for across, up in ((-15, 10), (15, -10), (10, 10)):
            target = 2 * np.tan(np.radians([across, -up, 0]))
            camera = Camera(9000, 9000, 1296, 864, 2592, 1728)
            rgb = studio.frame(looking(target, at=(0, 0, 2), who=who), camera=camera).rgb
            write_picture(folder / f"{who:04}/{who:04}_2m_0P_{up}V_{across}H.jpg", rgb)


@pytest.mark.parametrize(
    "write", [write_mpii_original, write_mpii_normalised, write_xgaze, write_columbia]
)
def test_each_layout_evaluates_with_the_right_signs_and_trains(tmp_path, studio, cli, write):
    write(tmp_path, studio)
    figures = cli("evaluate", tmp_path, "--json").json
    assert (figures["scored"], figures["missed"], len(figures["by_person"])) == (6, 0, 2)
    assert figures["mean_deg"] < 7  # A wrong sign on either axis would cost 18 degrees or more.
    red, _, blue = np.moveaxis(open_dataset(tmp_path)[0].load().astype(int), 2, 0)
    assert (red - blue).mean() > 0
    output = tmp_path / "own.safetensors"
    trained = cli("train", tmp_path, "--output", output, "--steps", 1, "--batch", 2, "--json").json
    assert trained["losses"]["gaze"] > 0.1 and output.exists()


def test_the_xgaze_submission_is_pitch_and_yaw_in_radians(tmp_path, studio, cli):
    truth = write_xgaze(tmp_path, studio)
    assert cli("evaluate", tmp_path, "--submission", tmp_path / "results.txt").status == 0
    assert np.abs(np.loadtxt(tmp_path / "results.txt", delimiter=",") - truth).mean() < 0.1


def test_leave_one_person_out_never_trains_on_the_person(tmp_path, studio, cli):
    write_xgaze(tmp_path, studio)
    folds = tmp_path / "folds"
    options = ("--leave-one-person-out", "--steps", 2, "--batch", 2, "--json")
    figures = cli("train", tmp_path, "--output", folds, *options).json["test"]
    assert list(figures["by_person"]) == ["subject0001", "subject0002"]
    assert [Weights.load(f).training["pictures"] for f in folds.glob("*.safetensors")] == [[3], [3]]
    assert (folds / "by_person.png").read_bytes().startswith(b"\x89PNG")


def test_a_damaged_file_is_named(tmp_path, cli):
    (tmp_path / "p00.mat").write_text("half a download")
    assert cli("evaluate", tmp_path).refused("p00.mat", "download it again")
