import numpy as np
import pytest
from support import read_csv

from gaze_ros.networks.weights import Weights
from gaze_ros.sim.snapshots import FRAMINGS
from gaze_ros.training.datasets.labels_csv import write_labels
from gaze_ros.training.rendering import render_set
from gaze_ros.vision.pictures import write_picture


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eyes")
    render_set(folder, 120, FRAMINGS["eyes"], seed=902)
    return [row | {"file": folder / row["file"]} for row in read_csv(folder / "labels.csv")]


@pytest.fixture
def evaluate(tmp_path, cli):
    def run(rows, *options):
        write_labels(tmp_path, rows)
        figures = cli("evaluate", tmp_path, "--json", "--predictions", tmp_path / "p.csv", *options)
        return figures.json, read_csv(tmp_path / "p.csv")

    return run


def angles(rows):
    return np.radians([[float(row["yaw_deg"]), float(row["pitch_deg"])] for row in rows]).T


def test_the_figures_are_those_of_the_predictions(rows, evaluate, tmp_path):
    figures, predictions = evaluate(rows, "--plot", tmp_path / "report.png")
    (yaw, pitch), (true_yaw, true_pitch) = angles(predictions), angles(rows)
    cosines = np.sin(pitch) * np.sin(true_pitch)
    cosines += np.cos(pitch) * np.cos(true_pitch) * np.cos(yaw - true_yaw)
    errors = np.degrees(np.arccos(cosines))
    assert [figures[f"{name}_deg"] for name in ("mean", "median", "p95")] == pytest.approx(
        [errors.mean(), np.median(errors), np.percentile(errors, 95)], abs=0.01
    )
    inside = errors <= [float(row["sigma_deg"]) for row in predictions]
    assert figures["coverage"] == pytest.approx(inside.mean(), abs=0.01)
    assert figures["mean_deg"] < 8
    for name in ("by_person", "by_head_yaw_deg", "by_pitch_deg", "by_eye_span_px"):
        assert sum(group["scored"] for group in figures[name].values()) == len(rows)
    assert (tmp_path / "report.png").stat().st_size > 10_000


def test_a_prediction_depends_on_its_picture_and_eye_corners_alone(rows, evaluate):
    corners = [f"{s}_{c}_{a}" for s in "lr" for c in ("out", "in") for a in "xy"]
    blind = {"yaw_deg": "", "head_yaw_deg": "junk", "teacher_yaw_deg": "junk"}
    bare = [{key: row[key] for key in ("file", *corners)} | blind for row in rows[7::-1]]
    figures, predictions = evaluate(bare)
    assert figures == {"pictures": 8, "missed": 0, "scored": 0}
    assert predictions[::-1] == evaluate(rows[:8])[1]


def test_a_missed_face_is_blank_and_counts_as_a_look_into_the_lens(evaluate, tmp_path):
    write_picture(tmp_path / "wall.png", np.full((200, 200, 3), 128, np.uint8))
    figures, (row,) = evaluate([{"file": "wall.png", "yaw_deg": 12, "pitch_deg": 0}])
    assert (figures["missed"], figures["mean_deg"]) == (1, 12)
    assert list(row.values()) == ["wall.png", "", "", "", ""]


def test_calibrate_rows_correct_their_own_subject_only(rows, evaluate):
    _, plain = evaluate(rows[:30])
    shifted = [
        row | {"subject": "a" if k < 20 else "b", "calibrate": int(k < 9)}
        | {"yaw_deg": float(seen["yaw_deg"]) + 7, "pitch_deg": seen["pitch_deg"]}
        for k, (row, seen) in enumerate(zip(rows, plain, strict=False))
    ]  # fmt: skip
    figures, corrected = evaluate(shifted)
    assert figures["by_person"]["a"]["scored"] == 11 and figures["by_person"]["a"]["mean_deg"] < 2
    assert corrected[20:] == plain[20:]


def test_the_cone_is_fitted_to_hold_68_percent(rows, tmp_path, cli):
    rng = np.random.default_rng(0)
    write_labels(tmp_path, [r | {"yaw_deg": float(r["yaw_deg"]) + rng.normal(0, 9)} for r in rows])
    output = tmp_path / "wider.safetensors"
    assert cli("calibrate", "cone", tmp_path, "--model", "compact", "--output", output).status == 0
    figures = cli("evaluate", tmp_path, "--model", output, "--json").json
    assert figures["coverage"] == pytest.approx(0.68, abs=0.04)
    assert Weights.load(output).fingerprint == Weights.load("compact").fingerprint


def test_bad_data_is_one_line(rows, tmp_path, cli):
    assert cli("evaluate", tmp_path).refused("labels.csv")
    for change, cause in [({"file": "gone.jpg"}, "gone.jpg"), ({"pitch_deg": "up"}, "line 2")]:
        write_labels(tmp_path, [rows[0] | change])
        assert cli("evaluate", tmp_path, "--predictions", tmp_path / "p.csv").refused(cause)
    assert not (tmp_path / "p.csv").exists()
