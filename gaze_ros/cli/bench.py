"""`gaze-ros bench`."""

import json
import logging
import multiprocessing
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
from tqdm import tqdm

from gaze_ros.cli.options import add_input, add_settings, open_input, require_ros, settings_from
from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import DeviceError, InputError, MissingExtraError
from gaze_ros.networks.runtime import choose_device
from gaze_ros.sim.crowd import crowd_frames
from gaze_ros.training.bench import commands, decisions, faces, headset, torch_paths
from gaze_ros.training.bench.figures import Figures, summary
from gaze_ros.training.peers import PeerChain
from gaze_ros.vision.sources.choose import Intrinsics
from gaze_ros.vision.sources.frame import Frame
from gaze_ros.vision.stream import frames_for, waiting_tracker
from gaze_ros.vision.tracker import ScheduledTrackerConfig

_ROS_FRAMES, _FRAMES_IN_MEMORY = 900, 150
_PARTS = ("faces", "stages", "headset", "decisions", "commands", "ros", "gpu", "training")


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser, instead="times every stage and interface, on inputs of its own")
    parser.add_argument("--parts", nargs="+", choices=_PARTS, help="without an input, only these")
    parser.add_argument("--peers", type=Path, help="also time MediaPipe's and Intel's models")
    parser.add_argument("--published", type=Path, help="also time these HOIGaze checkpoints")
    parser.add_argument("--ros", action="store_true", help="also time the nodes on the input")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_settings(parser, ScheduledTrackerConfig(), "tracker")


def run(arguments: Namespace) -> None:
    config = settings_from(arguments, ScheduledTrackerConfig())
    if arguments.input and arguments.parts:
        raise InputError("--parts have inputs of their own: leave out the input")
    figures = _time_input(arguments, config) if arguments.input else _time_parts(arguments, config)
    width = max(map(len, figures), default=0) + 2
    lines = (
        f"{name:{width}}" + "  ".join(f"{k} {v:<6}" for k, v in row.items())
        for name, row in figures.items()
    )
    print(json.dumps(figures, indent=2) if arguments.json else "\n".join(lines))


def _time_input(arguments: Namespace, config: ScheduledTrackerConfig) -> Figures:
    if arguments.ros:
        require_ros()
    intrinsics, source = Intrinsics(arguments.camera), open_input(arguments)
    if source.live:
        raise InputError("a live camera never ends: time a recording of it")
    cv2.setNumThreads(config.threads)
    peers, tracker = (
        PeerChain(arguments.peers) if arguments.peers else None,
        waiting_tracker(config),
    )
    figures = faces.time_tracker(frames_for(source, tracker, intrinsics), tracker, peers)
    if arguments.ros:
        frames = list(islice(open_input(arguments).frames, _FRAMES_IN_MEMORY))
        figures |= _time_graph("ROS", frames, intrinsics(frames[0]), _ROS_FRAMES)
    return figures


def _time_parts(arguments: Namespace, config: ScheduledTrackerConfig) -> Figures:
    """Each in a new process, so that its memory is its own."""
    parts: dict[str, Callable[[], Figures]] = {
        "faces": partial(faces.time_crowds, config, arguments.peers),
        "stages": partial(faces.time_stages, config),
        "headset": partial(headset.time_headset, arguments.published),
        "decisions": decisions.time_decisions,
        "commands": commands.time_commands,
        "ros": _time_graphs,
        "gpu": torch_paths.time_gpu,
        "training": torch_paths.time_training,
    }
    figures = Figures()
    usual = [name for name in _PARTS if name != "gpu" or choose_device("auto") == "cuda"]
    for name in tqdm(arguments.parts or usual, unit="part", disable=None):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                figures |= pool.submit(parts[name]).result()
            except (MissingExtraError, ModuleNotFoundError) as error:
                if arguments.parts:
                    raise MissingExtraError(f"{name} cannot be timed: {error}") from error
                logging.warning("%s is not timed: %s", name, error)
    return figures


def _time_graphs() -> Figures:
    require_ros()
    from gaze_ros.ros.timing import headset_ages

    camera, figures = Camera.from_field(*faces.SIZES["720p"]), Figures()
    for count, frames in ((1, _ROS_FRAMES), (0, _ROS_FRAMES // 3)):
        crowd = list(crowd_frames(camera, count, 30))
        figures |= _time_graph(f"ROS, faces: {count},", crowd, camera, frames)
    return figures | {"ROS headset frame age": summary(headset_ages(_ROS_FRAMES // 3))}


def _time_graph(title: str, frames: list[Frame], camera: Camera, count: int) -> Figures:
    from gaze_ros.ros.timing import frame_ages

    ages, nodes = frame_ages(frames, camera, count)
    if not ages:
        raise DeviceError("the nodes gave no rays: their own messages, above, say why")
    age = summary(ages) | {"dropped": count - len(ages)}
    return {f"{title} frame age": age} | {f"{title} {name}": row for name, row in nodes.items()}
