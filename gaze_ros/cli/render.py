"""`gaze-ros render`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gaze_ros.core.errors import InputError
from gaze_ros.sim.snapshots import FRAMINGS
from gaze_ros.training.rendering import Portraits, render_set


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("output", type=Path, help="a new folder")
    parser.add_argument("--count", type=int, default=1000, help="pictures")
    parser.add_argument("--framing", default="eyes", choices=list(FRAMINGS))
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other people")
    parser.add_argument(
        "--portraits", type=Path, help="photographs from `gaze-ros label`, as skins"
    )


def run(arguments: Namespace) -> None:
    if arguments.count < 1 or arguments.seed < 0:
        raise InputError("the count or the seed is too low: use at least 1 and 0")
    portraits = Portraits(arguments.portraits) if arguments.portraits else None
    framing = FRAMINGS[arguments.framing]
    render_set(arguments.output, arguments.count, framing, arguments.seed, portraits)
