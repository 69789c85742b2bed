"""`gaze-ros calibrate camera`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from gaze_ros.cli.options import check_outputs, require_ros
from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.tables import read_table
from gaze_ros.intent.camera_calibration import LEAST_POSES, MOST_POSES, fit_camera, marker_picture
from gaze_ros.intent.mount import Mount
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.vision.pictures import write_picture

_COLUMNS = [f"{frame}_{axis}" for frame in ("camera", "robot") for axis in "xyz"]
_FURTHEST = 20.0


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input",
        help="ros:NAMESPACE of a running camera; a CSV of point pairs; or `marker`, to write the "
        "picture to print",
    )
    parser.add_argument("--output", type=Path, required=True, help="the mount file, or the picture")
    parser.add_argument("--marker-side", type=float, help="of the black square, in metres")
    parser.add_argument("--poses", type=int, default=12, help="how many to collect. Default: 12")
    parser.add_argument("--arm", default="fr3", help="fr3, panda or a file")
    parser.add_argument("--joint-states", default="/franka/joint_states", help="the arm's topic")
    parser.add_argument(
        "--camera-frame", default="camera_color_optical_frame", help="that of a CSV's points"
    )


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [arguments.input])
    if arguments.input == "marker":
        write_picture(arguments.output, np.dstack([marker_picture()] * 3))
        return
    arm = Arm.load(arguments.arm)
    if arguments.input.startswith("ros:"):
        frame, seen, hands = _watch(arguments, arm)
    else:
        frame, (seen, hands) = arguments.camera_frame, _read_pairs(Path(arguments.input))
    fit = fit_camera(seen, hands)
    Mount(arm.base_frame, frame, fit.base_from_camera, fit.held_out.mean()).save(arguments.output)
    mean, worst = (round(1000 * float(f(fit.held_out)), 1) for f in (np.mean, np.max))
    figures = {"poses": len(seen), "held_out_mm": mean, "worst_mm": worst}
    text = f"Held-out error: {mean} mm, at worst {worst} mm. Wrote {arguments.output}."
    print(json.dumps(figures) if arguments.json else text)


def _watch(arguments: Namespace, arm: Arm) -> tuple[str, Array, Array]:
    if not 0.01 <= (arguments.marker_side or 0) <= 0.5:
        raise InputError("give --marker-side: the printed black square's side, 0.01 to 0.5 metres")
    if not LEAST_POSES <= arguments.poses <= MOST_POSES:
        raise InputError(f"--poses is {arguments.poses}: use {LEAST_POSES} to {MOST_POSES}")
    require_ros()
    from gaze_ros.ros.marker_watch import watch_marker

    print("Guide the arm by hand, and let it rest until each beep.", file=sys.stderr)
    topics = arguments.input.removeprefix("ros:"), arguments.joint_states
    poses = []
    for pose in watch_marker(*topics, arm, arguments.marker_side):
        poses.append(pose)
        print(f"\aPose {len(poses)} of {arguments.poses}", file=sys.stderr, flush=True)
        if len(poses) == arguments.poses:
            break
    frames, seen, hands = zip(*poses, strict=True)
    return frames[0], np.array(seen), np.array(hands)


def _read_pairs(path: Path) -> tuple[Array, Array]:
    table = []
    for row in read_table(path, _COLUMNS[0]):
        table.append([row.number(column) for column in _COLUMNS])
        if not np.isfinite(table[-1]).all():
            raise row.error(f"a cell is missing: fill in {', '.join(_COLUMNS)}")
        if np.abs(table[-1]).max() > _FURTHEST:
            raise row.error(f"a point is over {_FURTHEST:g} m away: give metres")
    pairs = np.array(table).reshape(-1, 6)
    return pairs[:, :3], pairs[:, 3:]
