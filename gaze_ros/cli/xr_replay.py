"""`gaze-ros xr replay`."""

import math
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from gaze_ros.cli.options import add_settings, check_outputs, settings_from
from gaze_ros.core.files import replacing
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.recordings.choose import read_in_parts
from gaze_ros.xr.replay import estimate_in_parts
from gaze_ros.xr.tracker import XRConfig

_HEADER = "frame,time_s,dir_x,dir_y,dir_z,sigma_deg,valid\n"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="a rosbag, a HOT3D or ADT folder, or an .npz")
    parser.add_argument("--csv", type=Path, help="instead of standard output")
    add_settings(parser, XRConfig(), "headset")


def run(arguments: Namespace) -> None:
    check_outputs([arguments.csv], [arguments.input, arguments.model])
    config = settings_from(arguments, XRConfig())
    model, parts = XRModel.load(config.model), read_in_parts(arguments.input, config)
    rows = (
        row
        for columns in estimate_in_parts(model, parts, math.radians(config.rest_pitch_deg))
        for row in zip(*(column.tolist() for column in columns), strict=True)
    )
    with ExitStack() as stack:
        file = sys.stdout
        if arguments.csv:
            file = stack.enter_context(stack.enter_context(replacing(arguments.csv)).open("w"))
        for frame, (stamp, (x, y, z), sigma) in enumerate(
            tqdm(rows, unit="frame", disable=None, delay=1)
        ):
            ray = (
                f"{x:.6f},{y:.6f},{z:.6f},{math.degrees(sigma):.2f},1"
                if math.isfinite(x)
                else ",,,,0"
            )
            file.write(_HEADER * (not frame) + f"{frame},{stamp:.6f},{ray}\n")
