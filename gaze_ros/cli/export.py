"""`gaze-ros export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from gaze_ros.cli.options import check_outputs
from gaze_ros.cli.ray_table import writing_rays
from gaze_ros.core.bags import reading
from gaze_ros.core.errors import InputError
from gaze_ros.core.ray_messages import rays_of

_KIND = "vision_msgs/msg/Detection3DArray"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a rosbag, as from record:=")
    parser.add_argument("--topic", default="gaze/rays", help="the end of the topic's name")
    parser.add_argument("--csv", type=Path, help="write the rows here, not to standard output")


def run(arguments: Namespace) -> None:
    bag, ending = arguments.bag, f"/{arguments.topic.lstrip('/')}"
    check_outputs([arguments.csv], [bag])
    with reading(bag) as reader, writing_rays(arguments.csv) as table:
        held = [c for c in reader.connections if c.msgcount and c.msgtype == _KIND]
        wanted = [c for c in held if c.topic == ending] or [
            c for c in held if c.topic.endswith(ending)
        ]
        if not wanted:
            raise InputError(f"{bag} has no rays on {arguments.topic}: for pictures, use `track`")
        if len(topics := sorted({c.topic for c in wanted})) > 1:
            raise InputError(f"{bag} has rays on {topics}: choose one with --topic")
        count = sum(c.msgcount for c in wanted)
        messages = tqdm(reader.messages(wanted), total=count, unit="frame", disable=None, delay=1)
        for frame, (_, _, raw) in enumerate(messages):
            table.add(str(bag), frame, rays_of(reader.deserialize(raw, _KIND), np.eye(4)))
