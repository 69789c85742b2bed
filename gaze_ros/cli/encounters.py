"""`gaze-ros encounters`."""

from argparse import ArgumentParser, Namespace
from itertools import product

from gaze_ros.cli.data_options import add_people
from gaze_ros.cli.options import add_settings, print_rows, settings_from
from gaze_ros.core.errors import InputError
from gaze_ros.intent.engagement import EngagementConfig
from gaze_ros.training.trials.encounters import CAMERAS, Encounters, idle_minutes, sustained_looks


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--cameras", nargs="+", choices=list(CAMERAS), default=["pepper-vga"])
    parser.add_argument("--rates", nargs="+", type=float, default=[10.0, 30.0], help="frames/s")
    parser.add_argument("--distances", nargs="+", type=float, default=[1.0], help="in metres")
    parser.add_argument("--looks", type=int, default=60, help="in each row. Default: 60")
    parser.add_argument(
        "--idle-minutes", type=float, help="instead, count false greetings over this long"
    )
    add_people(parser)
    add_settings(parser, EngagementConfig(), "engagement")


def run(arguments: Namespace) -> None:
    minutes = arguments.idle_minutes
    for name, values, low, high in (
        ("rates", arguments.rates, 2, 120),
        ("distances", arguments.distances, 0.4, 6),
        ("looks", [arguments.looks], 1, 10_000),
        ("idle-minutes", [] if minutes is None else [minutes], 0.01, 10_000),
        ("seed", [arguments.seed], 0, 2**31),
    ):
        if not all(low <= value <= high for value in values):
            raise InputError(f"--{name} is out of range: use {low} to {high}")
    people = arguments.seed, arguments.model, arguments.portraits
    settings = [
        Encounters(camera, rate, distance, *people, settings_from(arguments, EngagementConfig()))
        for camera, rate, distance in product(
            arguments.cameras, arguments.rates, arguments.distances
        )
    ]
    rows = [
        idle_minutes(setting, minutes) if minutes else sustained_looks(setting, arguments.looks)
        for setting in settings
    ]
    print_rows(arguments, rows, "Rendered people. No real person or robot took part.")
