import shutil
from dataclasses import replace

import numpy as np
import pytest
import yaml
from rclpy.serialization import serialize_message
from support import degrees_between, read_csv, vector

from gaze_ros.core.transforms import about_z
from gaze_ros.ros.bag_writer import BagWriter
from gaze_ros.ros.headset import headset_messages
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.motion import Z_UP_FROM_Y_UP, pitched_down
from gaze_ros.xr.recordings.choose import read_in_parts, read_recording, read_recordings
from gaze_ros.xr.replay import estimate_in_parts

MOTION = simulated_recording(0, seed=900, seconds=6).motion
CLIP = "data/xr/hot3d/derived/P0001_4bf4e21a.npz"


def arrays(motion):
    return {
        "timestamp_ns": (motion.stamps * 1e9).astype(int),
        "head_pos": motion.head_position,
        "head_rot": motion.head_rotation[:, :, [1, 2, 0]],
        "joints": motion.hands,
        "object_centre": motion.objects,
    }


def replayed(cli, source, folder, *options):
    outcome = cli("xr", "replay", source, "--csv", folder / "rays.csv", *options)
    assert outcome.status == 0, outcome.err
    rows = read_csv(folder / "rays.csv")
    return rows, np.array([vector(r, "dir") if r["valid"] == "1" else [np.nan] * 3 for r in rows])


def test_a_replay_is_causal_and_leaves_frames_without_a_head_blank(cli, tmp_path):
    whole = arrays(MOTION)
    whole["head_pos"] = np.where(np.arange(180)[:, None] == 100, np.nan, whole["head_pos"])
    np.savez(tmp_path / "whole.npz", **whole)
    np.savez(tmp_path / "start.npz", **{name: array[:100] for name, array in whole.items()})
    rows, rays = replayed(cli, tmp_path / "whole.npz", tmp_path)
    assert ",".join(rows[0]) == "frame,time_s,dir_x,dir_y,dir_z,sigma_deg,valid"
    assert [row["frame"] for row in rows if not row["dir_x"]] == ["100"] and len(rows) == 180
    assert replayed(cli, tmp_path / "start.npz", tmp_path)[1] == pytest.approx(rays[:100], abs=1e-5)
    assert np.nanmean(degrees_between(rays, MOTION.gaze)) < 9


def test_parts_give_what_the_whole_gives(tmp_path):
    columnwise = {"head_pos": np.asfortranarray(MOTION.head_position)}
    np.savez_compressed(tmp_path / "a.npz", **arrays(MOTION) | columnwise)
    whole, parted = (
        np.concatenate([rays for _, rays, _ in estimate_in_parts(XRModel.load(), parts, 0.5)])
        for parts in (read_in_parts(tmp_path / "a.npz", frames=n) for n in (999, 7))
    )
    assert parted == pytest.approx(whole, abs=1e-4) and len(whole) == 180


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"head_pos": None}, "head_pos"),
        ({"joints": MOTION.hands[:, :, :7]}, "7 joints"),
        ({"joints": MOTION.hands * 1000, "head_pos": MOTION.head_position * 1000}, "millimetres"),
        (arrays(MOTION.turned(np.diag([1.0, -1, -1]))), "upside down"),
        ({"object_centre": MOTION.objects[:5]}, "shape"),
        ({"joints": np.array([print])}, "plain arrays"),
    ],
)
def test_a_bad_file_is_one_line(cli, tmp_path, change, words):
    given = {name: array for name, array in (arrays(MOTION) | change).items() if array is not None}
    np.savez(tmp_path / "bad.npz", **given)
    assert cli("xr", "replay", tmp_path / "bad.npz", "--csv", tmp_path / "out.csv").refused(words)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("adt", [False, True])
def test_the_authors_files(tmp_path, adt):
    motion = MOTION.turned(Z_UP_FROM_Y_UP.T) if adt else MOTION
    name = "test/Apartment_release_meal_skeleton_seq1" if adt else "P0002_ab_kitchen_0_179"
    points, count = motion.hands[:, :, : 15 if adt else 20], len(motion.stamps)
    box = motion.objects[:, None, :1] + 0.1 * (np.indices((2, 2, 2)).reshape(3, 8).T - 0.5)
    (tmp_path / "test").mkdir()
    for kind, array in {
        "gaze": np.tile(motion.gaze, 2),
        "head": np.pad(
            np.hstack([motion.head_rotation[..., 0], motion.head_position]),
            ((0, 0), (0, 4 * (not adt))),
        ),
        "hand": np.pad(motion.wrists, ((0, 0), (0, 0), (0, 19 * (not adt)))).reshape(count, -1),
        "handjoints": np.pad(points.reshape(count, -1), ((0, 0), (0, 2))),
        "object_bbxleft": box if adt else np.pad(box.reshape(count, 24), ((0, 0), (0, 120))),
        "object_bbxright": np.zeros((count, 144)),
    }.items():
        np.save(tmp_path / f"{name}_{kind}.npy", array)
    (read,) = read_recordings(tmp_path)
    labels = read.person, read.scene, read.activity, read.split
    assert labels == (("", "", "meal", "test") if adt else ("P0002", "kitchen", "", ""))
    for stream in ("head_position", "wrists", "gaze"):
        assert getattr(read.motion, stream) == pytest.approx(getattr(MOTION, stream))
    assert read.motion.head_rotation[..., 0] == pytest.approx(MOTION.head_rotation[..., 0])
    assert read.motion.objects[:, 0] == pytest.approx(MOTION.objects[:, 0])
    assert np.isnan(read.motion.objects[:, 1]).all()


def test_a_wearers_resting_pitch_is_fitted_from_spots(cli, tmp_path):
    turns = np.repeat([about_z(a) @ pitched_down(0.3) for a in np.linspace(-1, 1, 5)], 66, axis=0)
    sights = (turns @ pitched_down(np.radians(12)))[::66, :, 0]
    head = {"head_rot": turns[:, :, [1, 2, 0]], "head_pos": np.ones((330, 3))}
    stamps, hands = np.arange(330) * 10**9 // 30, np.full((330, 2, 20, 3), np.nan)
    np.savez(tmp_path / "looks.npz", timestamp_ns=stamps, joints=hands, **head)
    spots = {"spots": [{"position": (1 + 0.6 * sight).tolist()} for sight in sights]}
    (tmp_path / "spots.yaml").write_text(yaml.safe_dump(spots))
    command = (
        "calibrate",
        "person",
        tmp_path / "looks.npz",
        "--headset",
        "--output",
        tmp_path / "w.yaml",
    )
    assert cli(*command).refused("--spots")
    assert cli(*command, "--spots", tmp_path / "spots.yaml", "--json").json["rest_pitch_deg"] == 12
    stored = yaml.safe_load((tmp_path / "w.yaml").read_text())
    assert stored == {"/**": {"ros__parameters": {"rest_pitch_deg": 12}}}


def test_a_native_hot3d_folder_gives_what_was_derived_from_it(shared, tmp_path):
    home, name = shared / "data/xr/hot3d", "P0003_c701bd11"
    shutil.copytree(home / name, tmp_path / name, copy_function=shutil.copyfile)
    shutil.copyfile(home / "derived/object_centres.csv", tmp_path / "object_centres.csv")
    clocks = "timecode_ns,devicetime_ns\n0,56833060953777\n"
    (tmp_path / name / "timecode_devicetime_mapping.csv").write_text(clocks)
    (ours,) = read_recordings(tmp_path, shared / "data/xr/splits.json")
    theirs = read_recording(home / f"derived/{name}.npz").motion
    assert (ours.person, ours.scene) == ("P0003", "office")
    for stream in ("head_position", "head_rotation", "hands"):
        assert getattr(ours.motion, stream) == pytest.approx(getattr(theirs, stream), abs=2e-3)
    assert np.sort(ours.motion.objects, 1) == pytest.approx(np.sort(theirs.objects, 1), abs=1e-3)
    assert np.nanmax(degrees_between(ours.motion.gaze, theirs.gaze)) < 0.1


def test_a_native_adt_folder(shared, cli, tmp_path):
    motion = read_recording(shared / "data/xr/adt").motion
    assert motion.objects.shape == (6, 45, 3) and np.isnan(motion.gaze[0]).all()
    assert motion.head_position[:, 2] == pytest.approx(1.57, abs=0.08)
    rays = replayed(cli, shared / "data/xr/adt", tmp_path)[1]
    assert degrees_between(rays @ Z_UP_FROM_Y_UP.T, motion.gaze)[1:].mean() < 20


def test_on_a_real_wearer_it_beats_the_published_weights_and_the_pitched_head(shared, cli):
    def errors(*options):
        rows = cli("xr", "evaluate", shared / CLIP, "--json", *options).json
        return {row["inputs"]: row for row in rows}

    ours, theirs = errors(), errors("--model", shared / "data/xr/checkpoints/hot3d/user1")
    error = {inputs: row["newest_deg"] for inputs, row in ours.items()}
    assert (
        error["everything"] < 6 < error["pitched head"] < theirs["everything"]["newest_deg"] < 11.5
    )
    assert error["everything"] < error["no objects"] < error["head alone"] > error["no hands"]
    assert 0.6 < ours["everything"]["in_cone"] < 0.8


@pytest.mark.parametrize("model", ["hoigaze", "hot3d/user1", "adt"])
def test_no_model_minds_where_the_real_world_is(shared, cli, tmp_path, model):
    clip, turn = dict(np.load(shared / CLIP)), about_z(2.0)
    moved = clip | {"head_rot": turn @ clip["head_rot"]}
    moved |= {
        name: clip[name] @ turn.T + (5, -3, 1.6) for name in ("head_pos", "joints", "object_centre")
    }
    np.savez(tmp_path / "moved.npz", **moved)
    option = "--model", model if model == "hoigaze" else shared / "data/xr/checkpoints" / model
    here, there = (
        replayed(cli, f, tmp_path, *option)[1] for f in (shared / CLIP, tmp_path / "moved.npz")
    )
    assert degrees_between(there @ turn, here).mean() < 0.02
    assert degrees_between(here, clip["gaze"])[clip["valid"]].mean() < 14


@pytest.mark.parametrize("frame", ["", "w", "world", "xr_origin"])
def test_a_bag_in_openxr_conventions_out_of_order_and_with_a_lost_hand(cli, tmp_path, frame):
    hands = np.where((np.arange(180) // 40 == 1)[:, None, None, None], np.nan, MOTION.hands)
    motion, head_from_view = (
        replace(MOTION, hands=hands),
        np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]]),
    )
    np.savez(tmp_path / "plain.npz", **arrays(motion))
    theirs = replace(motion, head_rotation=motion.head_rotation @ head_from_view)
    messages, bag = (
        list(headset_messages(theirs.turned(Z_UP_FROM_Y_UP.T), 1.0)),
        BagWriter(tmp_path / "bag"),
    )
    for order, delay in enumerate(np.random.default_rng(0).integers(12, size=len(messages))):
        topic, message = messages[order]
        message.header.frame_id = frame
        bag.write(f"/lab/{topic}", type(message), int(order + delay), serialize_message(message))
    bag.close()
    rays = replayed(cli, tmp_path / "bag", tmp_path, "--world", "y_up", "--forward=-z")[1]
    expected = replayed(cli, tmp_path / "plain.npz", tmp_path)[1]
    assert degrees_between(rays @ Z_UP_FROM_Y_UP.T, expected).max() < 0.05
    assert cli("xr", "replay", tmp_path / "bag").refused("world")
