"""`gaze-ros trials`."""

from argparse import ArgumentParser, Namespace

from gaze_ros.cli.data_options import add_people
from gaze_ros.cli.options import add_settings, print_rows, settings_from
from gaze_ros.core.errors import InputError
from gaze_ros.intent.selection import SelectionConfig
from gaze_ros.training.trials.hands_free import hands_free_rates
from gaze_ros.training.trials.table import SOURCES, Experiment, run_trials

_MOST_RUNS, _MOST_HOURS = 10_000, 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--runs", type=int, default=60, help="in each cell. Default: 60")
    parser.add_argument("--source", choices=SOURCES, help="only this source")
    parser.add_argument(
        "--idle-hours",
        type=float,
        help="instead, count each hands-free method's false confirmations over this long",
    )
    add_people(parser)
    add_settings(parser, SelectionConfig(), "selection")


def run(arguments: Namespace) -> None:
    hours = arguments.idle_hours
    if not 1 <= arguments.runs <= _MOST_RUNS or arguments.seed < 0:
        raise InputError(f"give 1 to {_MOST_RUNS} runs, and a seed that is not negative")
    if hours is not None and not 0 < hours <= _MOST_HOURS:
        raise InputError(f"--idle-hours is {hours}: use more than 0, up to {_MOST_HOURS}")
    experiment = Experiment(
        arguments.seed,
        arguments.runs,
        arguments.model,
        [arguments.source] if arguments.source else SOURCES,
        arguments.portraits,
        settings_from(arguments, SelectionConfig()),
    )
    rows = hands_free_rates(experiment, hours) if hours else run_trials(experiment)
    title = "Simulated. The paper's figures are from real people and a real arm, and these are not."
    print_rows(arguments, rows, title)
