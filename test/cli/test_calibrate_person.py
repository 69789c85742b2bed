from dataclasses import replace

import numpy as np
import pytest
import yaml
from support import CAMERA, degrees_between, looking, read_csv, vector

from gaze_ros import Profile
from gaze_ros.cli import calibrate_person
from gaze_ros.ros.camera_bag import write_camera_bag
from gaze_ros.vision.sources.choose import open_source

SPOTS = [(x, y, 0.1) for y in (0.0, 0.25) for x in (-0.3, 0.0, 0.3)] + [(0.15, -0.1, 0.0)]
SQUINT = np.array([0.1, -0.06, 0])
SMALL = replace(CAMERA, cx=160, cy=160, width=320, height=320)


@pytest.fixture(scope="module")
def session(tmp_path_factory, studio):
    """Someone whose eyes point beside what they look at, and who misses the third spot."""
    folder = tmp_path_factory.mktemp("calibration")
    targets = [spot + SQUINT for spot in SPOTS]
    targets[2] = (-0.3, -0.2, 0)
    frames = (
        studio.frame(looking(target), stamp=1 + k / 10, camera=SMALL, depth=True)
        for k, target in enumerate(np.repeat(targets, 6, axis=0))
    )
    write_camera_bag(folder / "bag", frames)
    spots = [{"name": f"spot {k}", "position": list(spot)} for k, spot in enumerate(SPOTS)]
    (folder / "spots.yaml").write_text(yaml.safe_dump({"seconds_each": 0.6, "spots": spots}))
    return folder


@pytest.fixture
def calibrate(session, tmp_path, cli):
    def run(spots=session / "spots.yaml"):
        output = tmp_path / "me.yaml"
        return cli(
            "calibrate", "person", session / "bag", "--spots", spots, "--output", output, "--json"
        )

    return run


def test_a_profile_from_a_bag_corrects_tracking(session, tmp_path, cli, calibrate):
    figures, profile = calibrate().json, tmp_path / "me.yaml"
    assert (figures["rejected"], figures["saved"]) == (["spot 2"], True)
    assert figures["after_deg"] < 0.5 * figures["before_deg"]
    assert profile.stat().st_size < 200
    assert (
        cli("track", session / "bag", "--profile", profile, "--csv", tmp_path / "a.csv").status == 0
    )
    first = read_csv(tmp_path / "a.csv")[0]
    assert degrees_between(vector(first, "dir"), SPOTS[0] - vector(first, "origin")) < 3
    replace(Profile.load(profile), weights="another").save(profile)
    assert cli("track", session / "bag", "--profile", profile).refused("calibrate person")


def test_a_live_calibration_announces_each_spot_in_turn(session, calibrate, monkeypatch):
    camera = replace(open_source(str(session / "bag")), live=True)
    monkeypatch.setattr(calibrate_person, "open_input", lambda _: camera)
    monkeypatch.setattr("gaze_ros.intent.spots._LEAD_IN_S", 0)
    outcome = calibrate()
    assert outcome.err.splitlines()[1:] == [f"\aLook at: spot {k}" for k in range(len(SPOTS))]
    assert outcome.json["saved"]


def test_a_better_profile_stays(tmp_path, calibrate):
    assert calibrate().json["saved"]
    written = (tmp_path / "me.yaml").stat().st_mtime_ns
    again = calibrate().json
    assert not again["saved"] and again["old_profile_deg"] < again["after_deg"]
    assert (tmp_path / "me.yaml").stat().st_mtime_ns == written


def test_a_file_that_is_no_profile_is_not_overwritten(tmp_path, calibrate):
    (tmp_path / "me.yaml").write_text("notes: precious")
    assert calibrate().refused("me.yaml")
    assert (tmp_path / "me.yaml").read_text() == "notes: precious"
