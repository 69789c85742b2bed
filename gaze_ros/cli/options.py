"""Options that several subcommands share."""

import importlib.util
import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TypeVar

from gaze_ros.core.config import Config
from gaze_ros.core.errors import InputError, MissingExtraError
from gaze_ros.core.files import check_writable
from gaze_ros.vision.sources.choose import open_source
from gaze_ros.vision.sources.frame import Source

Settings = TypeVar("Settings", bound=Config)


def add_settings(parser: ArgumentParser, defaults: Config, title: str) -> None:
    """An option for each field of a config."""
    group = parser.add_argument_group(title)
    for entry in fields(defaults):
        default = getattr(defaults, entry.name)
        value = {"type": type(default), "choices": entry.metadata["choices"]}
        group.add_argument(
            f"--{entry.name.replace('_', '-')}",
            **({"action": BooleanOptionalAction} if isinstance(default, bool) else value),
            help=f"{entry.metadata['description']} Default: {default}".replace("%", "%%"),
        )


def settings_from(arguments: Namespace, defaults: Settings) -> Settings:
    """`defaults`, with the options that were given."""
    given = {entry.name: getattr(arguments, entry.name) for entry in fields(defaults)}
    return replace(defaults, **{name: value for name, value in given.items() if value is not None})


def add_input(parser: ArgumentParser, instead: str = "") -> None:
    """The source of pictures. It is optional if the command does something `instead`."""
    parser.add_argument(
        "input",
        nargs="?" if instead else None,
        help="a picture, folder, video, webcam index, `realsense`, RealSense recording, rosbag, "
        "or ros:NAMESPACE for a running camera's topics"
        + (instead and f"; without one, it {instead}"),
    )
    parser.add_argument("--camera", type=Path, help="intrinsics, from ROS or OpenCV")
    parser.add_argument("--topic", default="", help="the colour topic, if a bag has several")


def open_input(arguments: Namespace) -> Source:
    """The source that `add_input`'s arguments name."""
    if not arguments.input.startswith("ros:"):
        return open_source(arguments.input, arguments.topic)
    require_ros()
    from gaze_ros.ros.live_source import open_topics

    return open_topics(arguments.input.removeprefix("ros:"))


def require_ros() -> None:
    """Say how to get ROS, if this Python has none."""
    if importlib.util.find_spec("rclpy") is None:
        raise MissingExtraError("this needs ROS 2: source it, or run `make env` and use .venv/bin")


def check_outputs(outputs: list[Path | None], inputs: list[Path | str | None]) -> None:
    """Before long work: refuse outputs that cannot be written, or would replace an input."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        check_writable(path)
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten: use another name")
        taken.add(path.resolve())


def print_rows(arguments: Namespace, rows: Sequence[Mapping[str, object]], title: str) -> None:
    """A table for a terminal or, with --json, that alone."""
    if arguments.json:
        print(json.dumps(rows))
        return
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([_cell(row.get(name)) for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(title, *("  ".join(map(str.rjust, line, widths)) for line in lines), sep="\n")


def _cell(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)
