"""A HOT3D recording from Aria, as it is downloaded. Its video is not read."""

from pathlib import Path
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import rotations
from gaze_ros.xr.hands import POINTS, WRIST
from gaze_ros.xr.motion import Motion, Recording
from gaze_ros.xr.recordings import aria

MARK = "headset_trajectory.csv"
_COLOUR_STREAM = "214-1"
_MASKS = ("hand_pose_available", "qa_pass")
_GAZE_NEAR_NS = 1e8


def read(folder: Path) -> Recording:
    """Hands are UmeTrack's, which need no licensed model. A frame that fails QA has no truth."""
    about = aria.read_json(folder / "metadata.json")
    if about.get("headset", "Aria") != "Aria":
        raise InputError(f"{folder} is from a {about['headset']}: use HOT3D's Aria recordings")
    frames, passed = _frames(folder)
    poses = aria.columns(folder / MARK, [aria.STAMP, *aria.OBJECT_POSE])
    position, rotation = aria.head_of(aria.nearest(poses[:, 0], poses[:, 1:], frames))
    hands, gaze = _hands(folder, frames), _gaze(folder, frames, rotation)
    gaze[~passed] = np.nan
    motion = Motion(
        stamps=frames / 1e9,
        head_position=position,
        head_rotation=rotation,
        wrists=hands[:, :, WRIST],
        hands=hands,
        objects=aria.object_centres(folder / "dynamic_objects.csv", frames, _box_centres(folder)),
        gaze=gaze,
    )
    return Recording(name=folder.name, motion=motion, person=about.get("participant_id", ""))


def _frames(folder: Path) -> tuple[Array, Array]:
    """The colour camera's stamps, and whether each passes the masks."""
    paths = [folder / f"masks/mask_{name}.csv" for name in _MASKS]
    names = aria.STAMP, "stream_id", "mask"
    masks = [aria.columns(path, names, str) for path in paths if path == paths[0] or path.exists()]
    masks = [mask[mask[:, 1] == _COLOUR_STREAM] for mask in masks]
    frames = np.sort(masks[0][:, 0].astype(int))
    passed = [np.isin(frames, mask[mask[:, 2] == "True", 0].astype(int)) for mask in masks]
    return frames, np.all(passed, axis=0)


def _gaze(folder: Path, frames: Array, rotation: Array) -> Array:
    files = [folder / f"mps/eye_gaze/{kind}_eye_gaze.csv" for kind in ("personalized", "general")]
    clocks, file = (
        folder / "timecode_devicetime_mapping.csv",
        next(filter(Path.exists, files), None),
    )
    if not (file and clocks.exists()):
        return np.full((len(frames), 3), np.nan)
    timecode, device = aria.columns(clocks, ["timecode_ns", "devicetime_ns"]).T
    on_device = frames + aria.nearest(timecode, device - timecode, frames, np.inf)
    stamps, table = aria.gaze_table(file)
    return aria.in_world(rotation, aria.nearest(stamps, table[:, :3], on_device, _GAZE_NEAR_NS))


def _box_centres(folder: Path) -> dict[int, Array]:
    """In each object's own frame, if the user has listed them. Otherwise its origin serves."""
    for path in (place / "object_centres.csv" for place in (folder, folder.parent)):
        if path.exists():
            centres = aria.columns(path, ["centre_x", "centre_y", "centre_z"])
            return dict(zip(aria.columns(path, ["object_uid"], int)[:, 0], centres, strict=True))
    return {}


def _hands(folder: Path, frames: Array) -> Array:
    model = aria.read_json(folder / "umetrack_hand_user_profile.json")["hand_model"]
    lines = aria.read_json(folder / "umetrack_hand_pose_trajectory.jsonl", lines=True)
    hands = []
    for side in "01":
        seen = [(line["timestamp_ns"], line["hand_poses"].get(side)) for line in lines]
        rows = [
            [stamp, *pose["wrist_xform"]["t_xyz"], *pose["wrist_xform"]["q_wxyz"]]
            + pose["joint_angles"][:20]
            for stamp, pose in seen
            if pose
        ]
        table = np.array(rows).reshape(-1, 28)
        # The profile describes a left hand, in millimetres.
        local = _landmarks(model, table[:, 8:]) * (-1 if side == "1" else 1, 1, 1) / 1000
        points = table[:, None, 1:4] + local @ rotations(table[:, [5, 6, 7, 4]]).swapaxes(1, 2)
        hands.append(aria.nearest(table[:, 0], points, frames))
    return np.stack(hands, axis=1)


def _landmarks(model: dict[str, Any], angles: Array) -> Array:
    """(n, 20, 3) in the wrist's frame, from 17 bones: the wrist twice, then three a finger."""
    rest = np.array(model["landmark_rest_positions"])[:POINTS]
    axes, pivots = (np.array(model[f"joint_{n}"]) for n in ("rotation_axes", "rest_positions"))
    on_bones = [np.broadcast_to(rest, (len(angles), POINTS, 3))] * 2
    for finger in range(5):
        turn, shift = np.eye(3), np.zeros(3)
        for joint in range(4 * finger, 4 * finger + 4):
            half = angles[:, joint, None] / 2
            own = rotations(np.hstack([np.sin(half) * axes[joint], np.cos(half)]))
            shift = shift + (turn @ (pivots[joint] - own @ pivots[joint])[..., None])[..., 0]
            turn = turn @ own
            if joint % 4:
                on_bones.append(rest @ turn.swapaxes(1, 2) + shift[:, None])
    bones, weights = (np.array(model[f"landmark_rest_bone_{n}"]) for n in ("indices", "weights"))
    moved = np.stack(on_bones, axis=2)[:, np.arange(POINTS)[:, None], bones[:POINTS]]
    return (moved * weights[:POINTS, :, None]).sum(axis=2)
