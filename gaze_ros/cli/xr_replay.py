"""`gaze-ros xr replay`."""

import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from gaze_ros.cli.options import add_settings, check_outputs, settings_from
from gaze_ros.core.files import is_bag, replacing
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.recordings.choose import read_in_parts
from gaze_ros.xr.replay import estimate_in_parts
from gaze_ros.xr.tracker import XRConfig

_HEADER = "frame,time_s,dir_x,dir_y,dir_z,sigma_deg,valid"
_Row = tuple[float, list[float], float]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="a rosbag, a HOT3D or ADT folder, or an .npz")
    parser.add_argument("--csv", type=Path, help="instead of standard output")
    add_settings(parser, XRConfig(), "headset")


def run(arguments: Namespace) -> None:
    check_outputs([arguments.csv], [arguments.input, arguments.model])
    config, path = settings_from(arguments, XRConfig()), arguments.input
    rows = _bag_rows(path, config) if is_bag(path) else _recording_rows(path, config)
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
            file.write(f"{_HEADER}\n" * (not frame) + f"{frame},{stamp:.6f},{ray}\n")


def _bag_rows(path: Path, config: XRConfig) -> Iterator[_Row]:
    from gaze_ros.xr.recordings.bag import rays_of_bag  # Its library is slow to load.

    for stamp, ray in rays_of_bag(path, config):
        yield (stamp, ray.direction.tolist(), ray.sigma) if ray else (stamp, [math.nan] * 3, 0)


def _recording_rows(path: Path, config: XRConfig) -> Iterator[_Row]:
    model, rest_pitch = XRModel.load(config.model), math.radians(config.rest_pitch_deg)
    parts = read_in_parts(path, y_up=config.world == "y_up")
    for stamps, directions, sigmas in estimate_in_parts(model, parts, rest_pitch):
        yield from zip(stamps.tolist(), directions.tolist(), sigmas.tolist(), strict=True)
