import pytest
import torch
from skimage import data
from support import looking, read_csv

from gaze_ros.training.bench.torch_paths import time_gpu
from gaze_ros.training.datasets.labels_csv import write_labels
from gaze_ros.vision.pictures import write_picture
from gaze_ros.vision.video_file import writing_video


def test_bench_counts_frames_by_the_faces_in_them(studio, tmp_path, cli):
    with writing_video(tmp_path / "clip.mp4") as add:
        for index, poses in enumerate([[looking()]] * 3 + [[]] * 2):
            add(studio.frame(*poses).rgb, index / 30)
    figures = cli("bench", tmp_path / "clip.mp4", "--json").json
    assert {name: row["frames"] for name, row in figures.items()} == {
        "process, faces: 0": 2,
        "process, faces: 1": 3,
    }


def test_a_labelled_photograph_can_be_worn_by_a_rendered_person(shared, tmp_path, cli):
    write_picture(tmp_path / "portrait.png", data.astronaut())
    write_labels(tmp_path, [{"file": "portrait.png"}])
    photos, renders = tmp_path / "photos", tmp_path / "renders"
    options = ("--peers", shared / "data/peers", "--model", "compact")
    assert cli("label", tmp_path, photos, *options).status == 0
    (row,) = read_csv(photos / "labels.csv")
    assert (float(row["yaw_deg"]), row["l_closed"]) == (pytest.approx(0, abs=1), "0")
    assert (float(row["l_iris_x"]), float(row["l_iris_y"])) == pytest.approx((203, 101), abs=3)
    assert cli("render", renders, "--count", 10, "--portraits", photos).status == 0
    assert cli("evaluate", renders, "--json").json["median_deg"] < 10
    assert cli("render", renders).refused("already holds")


def test_bench_times_parts_on_inputs_of_its_own(cli):
    figures = cli("bench", "--parts", "stages", "headset", "--json").json
    assert {"stage: Pan-AP", "stage: detection", "headset step, objects: 300"} <= figures.keys()
    assert all(0 < row["p50_ms"] <= row["p99_ms"] and row["peak_mb"] for row in figures.values())
    assert time_gpu("cpu", runs=1, presets=("compact",))["cpu against the CPU"]["worst_deg"] < 0.2
    if not torch.cuda.is_available():
        assert cli("bench", "--parts", "gpu").refused("no GPU")
