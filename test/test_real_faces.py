"""The bundled weights on real people who were neither trained nor tuned on."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from support import degrees_between, read_csv

from gaze_ros import Camera, GazeTracker, read_camera
from gaze_ros.training.datasets.labels_csv import read_labels, write_labels
from gaze_ros.training.prediction import predict
from gaze_ros.training.report import report
from gaze_ros.vision.estimator import GazeEstimator
from gaze_ros.vision.pictures import read_picture
from gaze_ros.vision.sources.choose import open_source


def held_out(folder):
    """Every second subject. The others chose the model and scaled its cone."""
    rows = read_csv(folder / "labels.csv")
    people = sorted({row["subject"] for row in rows})[1::2]
    return [row | {"file": folder / row["file"]} for row in rows if row["subject"] in people]


@pytest.fixture(scope="module")
def columbia(shared, tmp_path_factory):
    """The figures without calibration, and after nine looks with a straight head."""
    folder, rows = tmp_path_factory.mktemp("columbia"), held_out(shared / "data/faces/columbia")
    looks = [r["head_yaw_deg"] == "0" and r["yaw_deg"] in ("-15", "0", "15") for r in rows]
    figures = []
    for flags in ([False] * len(rows), looks):
        write_labels(folder, (r | {"calibrate": int(f)} for r, f in zip(rows, flags, strict=True)))
        figures.append(report(predict(read_labels(folder), GazeEstimator())))
    return figures


def test_columbia_is_no_worse_than_published_and_its_cones_are_honest(columbia):
    plain, calibrated = columbia
    assert plain["mean_deg"] < 5.95 and calibrated["mean_deg"] < 3.75
    assert 0.55 <= plain["coverage"] <= 0.82 and 0.55 <= calibrated["coverage"] <= 0.82


@pytest.mark.xfail(strict=True, reason="not reached yet: see docs/results.md")
@pytest.mark.parametrize(("calibrated", "aim"), [(False, 5.7), (True, 3.4)])
def test_columbia_meets_our_aim(columbia, calibrated, aim):
    assert columbia[calibrated]["mean_deg"] <= aim


def test_eye_contact_on_columbia_is_no_worse_than_published(columbia):
    assert columbia[0]["eye_contact"]["matthews"] > 0.37


@pytest.mark.xfail(strict=True, reason="not reached yet: see docs/results.md")
def test_eye_contact_on_columbia_meets_our_aim(columbia):
    assert columbia[0]["eye_contact"]["matthews"] >= 0.5


def test_eye_contact_on_london(shared, tmp_path, cli):
    write_labels(tmp_path, held_out(shared / "data/faces/london"))
    figures = cli("evaluate", tmp_path, "--json").json["eye_contact"]
    assert figures["found"] >= 0.9 and figures["false"] <= 0.01


def test_pointing04(shared, tmp_path, cli):
    write_labels(tmp_path, held_out(shared / "data/faces/pointing04"))
    figures = cli("evaluate", tmp_path, "--where", "core=1", "--json").json
    assert figures["mean_deg"] <= 8.5
    assert 0.55 <= figures["coverage"] <= 0.82


def test_signs_against_a_frame_with_a_measured_target(shared):
    folder = shared / "data/faces/mpii_single"
    (row,), rgb = read_csv(folder / "labels.csv"), read_picture(folder / "day01_0087.jpg")
    (ray,) = GazeTracker(read_camera(folder / "cameraCalib.xml", (1280, 720))).process(rgb, 0.0)
    target = np.array([float(row[f"target_{axis}_mm"]) for axis in "xyz"]) / 1000
    corners = [[float(row[f"lm{k}_{axis}"]) for axis in "xy"] for k in range(4)]
    assert np.abs(ray.face.landmarks[:4] - corners).max() < 12
    assert degrees_between(ray.direction, target - ray.origin) < 8


def test_one_id_through_a_conversation_with_its_blinks(shared, tmp_path, cli):
    video = shared / "data/videos/pexels_3201742.mp4"
    assert cli("track", video, "--csv", tmp_path / "rays.csv").status == 0
    rows = read_csv(tmp_path / "rays.csv")
    ((face, count),) = Counter(row["face"] for row in rows).most_common(1)
    assert count >= 0.9 * 433
    valid = {int(row["frame"]): row["valid"] == "1" for row in rows if row["face"] == face}
    assert not any(valid[frame] for frame in (86, 87, 114))  # Model-labelled as shut.
    assert np.mean(list(valid.values())) > 0.9


def test_no_face_is_invented_among_tiny_ones(shared):
    tracker = GazeTracker(Camera.from_field(768, 432))
    frames = open_source(str(shared / "data/videos/one-by-one-person-detection.mp4")).frames
    assert not [ray for frame in frames for ray in tracker.process(frame.rgb, frame.stamp)]


@pytest.fixture(scope="module")
def portraits(shared):
    rows = held_out(shared / "data/faces/london")
    return {row["file"]: row["view"] for row in rows}


def test_a_mirrored_picture_gives_the_mirrored_ray(portraits):
    tracker, differences = GazeTracker(Camera.from_field(540, 540), detection_scale=0.5), []
    for path in islice(portraits, 0, None, 5):
        rgb = read_picture(path)
        for ray, mirrored in zip(
            tracker.process(rgb, 0), tracker.process(rgb[:, ::-1], 9), strict=False
        ):
            differences.append(degrees_between(mirrored.direction, ray.direction * (-1, 1, 1)))
    assert len(differences) > 25 and np.median(differences) < 2


def test_a_cut_from_one_person_to_the_next_always_changes_the_id(portraits):
    tracker = GazeTracker(Camera.from_field(540, 540), rescan_period_s=0, search_period_s=0)
    fronts = [path for path, view in portraits.items() if view == "neutral_front"]
    ids = [tracker.process(read_picture(path), k / 30)[0].id for k, path in enumerate(fronts)]
    assert len(set(ids)) == len(fronts) > 25
