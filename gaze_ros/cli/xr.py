"""`gaze-ros xr`: gaze from a headset's head, hands and objects."""

from argparse import ArgumentParser, Namespace

from gaze_ros.cli import xr_evaluate, xr_replay, xr_train


def add_arguments(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, metavar="WHAT")
    for name, add, command, summary in (
        ("replay", xr_replay.add_arguments, xr_replay.run, "Write a recording's gaze rays."),
        ("evaluate", xr_evaluate.add_arguments, xr_evaluate.run, "Measure a model's error."),
        ("train", xr_train.add_train, xr_train.run_train, "Train one network."),
        ("compare", xr_train.add_compare, xr_train.run_compare, "Write the paper's tables."),
    ):
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(xr=command)
        add(subparser)


def run(arguments: Namespace) -> None:
    arguments.xr(arguments)
