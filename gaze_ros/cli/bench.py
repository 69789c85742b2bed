"""`gaze-ros bench`."""

import json
from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

import cv2

from gaze_ros.cli.options import add_input, add_settings, open_input, require_ros, settings_from
from gaze_ros.core.errors import DeviceError, InputError
from gaze_ros.training.peers import PeerChain
from gaze_ros.training.timing import summary, time_tracker
from gaze_ros.vision.sources.choose import Intrinsics
from gaze_ros.vision.stream import waiting_tracker
from gaze_ros.vision.tracker import ScheduledTrackerConfig

_ROS_FRAMES, _FRAMES_IN_MEMORY = 900, 150


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument("--peers", type=Path, help="also time MediaPipe's and Intel's models")
    parser.add_argument("--ros", action="store_true", help="also time the default nodes, for 30 s")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_settings(parser, ScheduledTrackerConfig(), "tracker")


def run(arguments: Namespace) -> None:
    if arguments.ros:
        require_ros()
    config = settings_from(arguments, ScheduledTrackerConfig())
    intrinsics = Intrinsics(arguments.camera)
    cv2.setNumThreads(config.threads)
    source = open_input(arguments)
    if source.live:
        raise InputError("a live camera never ends: time a recording of it")
    peers = PeerChain(arguments.peers) if arguments.peers else None
    figures = time_tracker(source, waiting_tracker(config), intrinsics, peers)
    if arguments.ros:
        from gaze_ros.ros.timing import frame_ages

        frames = list(islice(open_input(arguments).frames, _FRAMES_IN_MEMORY))
        if not (ages := frame_ages(frames, intrinsics(frames[0]), _ROS_FRAMES)):
            raise DeviceError("the nodes gave no rays: their own messages, above, say why")
        figures["ROS frame age"] = summary(ages) | {"dropped": _ROS_FRAMES - len(ages)}
    lines = (
        f"{name:24}" + "  ".join(f"{k} {v:<7}" for k, v in row.items())
        for name, row in figures.items()
    )
    print(json.dumps(figures, indent=2) if arguments.json else "\n".join(lines))
