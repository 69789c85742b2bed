"""`gaze-ros`: chooses the subcommand, and turns an error into one line and exit status 2."""

import logging
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from gaze_ros.core.errors import GazeRosError, InputError

_COMMANDS = {
    "track": "Write the gaze rays of a picture, folder, video, camera or bag.",
    "export": "Write the gaze rays that a recording holds as a CSV.",
    "xr": "Estimate gaze from a headset's head, hands and objects.",
    "demo": "Run the ROS nodes on a simulation or your own input, and show the result.",
    "doctor": "Check the weights, the camera, the arm and Pepper, and say what to mend.",
    "calibrate": "Fit a person's profile, a camera's pose, or a model's cone.",
    "trials": "Repeat the Pan-AP paper's picking experiment in the simulated cell.",
    "encounters": "Measure when Pepper would greet rendered people.",
    "evaluate": "Measure a model's error on labelled pictures.",
    "bench": "Time the tracker and the ROS nodes on this machine.",
    "train": "Train a network.",
    "render": "Write a data set of rendered people.",
    "label": "Add landmarks and gaze from other models to photographs.",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}: see `{self.prog} --help`")


def parse(argv: Sequence[str]) -> Namespace:
    """The arguments, whose `run` carries them out."""
    parser = _Parser(prog="gaze-ros", description="Tells a robot where a person is looking.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:  # Only the chosen one's libraries are loaded.
            command = import_module(f"gaze_ros.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand, and return the exit status."""
    logging.basicConfig(format="gaze-ros: %(message)s")
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        return int(arguments.run(arguments) or 0)
    except BrokenPipeError:
        sys.stdout = None  # The reader, such as `head`, has gone: nothing is left to flush to.
        return 128 + signal.SIGPIPE
    except (GazeRosError, OSError) as error:
        print(f"gaze-ros: {' '.join(str(error).split())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
