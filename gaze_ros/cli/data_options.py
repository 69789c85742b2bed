"""Options of the subcommands that read data sets, or simulate people."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gaze_ros.training.datasets.layouts import People, open_dataset
from gaze_ros.training.datasets.sample import Sample


def add_choice_of_rows(parser: ArgumentParser) -> None:
    """Which people and rows to use."""
    parser.add_argument("--people", type=_names, default=[], help="only these subjects: a,b,c")
    parser.add_argument("--without", type=_names, default=[], help="all but these subjects")
    parser.add_argument(
        "--where",
        type=_cell,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="only the rows of labels.csv with this cell",
    )


def add_people(parser: ArgumentParser) -> None:
    """Who is simulated, and which model watches them."""
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", default="compact", help="a preset or a weight file")
    parser.add_argument(
        "--portraits", type=Path, help="photographs from `gaze-ros label`, instead of painted faces"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def chosen_samples(
    arguments: Namespace, folders: Sequence[Path], **options: Any
) -> list[list[Sample]]:
    """Each folder's samples, after those options."""
    datasets = [open_dataset(path, where=dict(arguments.where), **options) for path in folders]
    return People(arguments.people, arguments.without).of(datasets)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _cell(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write COLUMN=VALUE")
    return column.lower(), value
