"""`gaze-ros calibrate person --headset`."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import yaml

from gaze_ros.cli.options import require_ros
from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing
from gaze_ros.core.headers import pose_numbers, seconds
from gaze_ros.intent.spots import Prompter, Spot, read_spots
from gaze_ros.xr.motion import RATE_HZ, Z_UP_FROM_Y_UP
from gaze_ros.xr.recordings.choose import read_recording
from gaze_ros.xr.rest_pitch import fit_rest_pitch, pitches_below
from gaze_ros.xr.tracker import XRConfig

_Pose = tuple[float, Array]
"""A stamp, and world_from_head (3, 4)."""


def run(arguments: Namespace) -> None:
    config = XRConfig(world=arguments.world, forward=arguments.forward)
    if arguments.spots:
        looks = _looks_at(read_spots(arguments.spots), arguments.input, config)
    elif arguments.input.startswith("ros:"):
        raise InputError("these topics hold no true gaze: give --spots")
    else:
        motion = read_recording(Path(arguments.input), config).motion
        if np.isnan(motion.gaze).all():
            raise InputError(f"{arguments.input} holds no true gaze: give --spots")
        pitches = pitches_below(motion.head_rotation, motion.gaze)
        looks = np.array_split(pitches, max(len(pitches) // RATE_HZ, 1))
    pitch, miss = (round(math.degrees(angle), 1) for angle in fit_rest_pitch(looks))
    XRConfig(rest_pitch_deg=pitch)
    with replacing(arguments.output) as scratch:
        scratch.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"rest_pitch_deg": pitch}}}))
    text = f"The gaze rests {pitch}° below the forward axis, and each look misses that by {miss}°."
    figures = {"rest_pitch_deg": pitch, "held_out_deg": miss}
    print(json.dumps(figures) if arguments.json else f"{text} Wrote {arguments.output}.")


def _looks_at(spots: Sequence[Spot], source: str, config: XRConfig) -> list[Array]:
    prompter = Prompter(spots, sys.stderr if source.startswith("ros:") else None)
    poses: list[list[Array]] = [[] for _ in spots]
    for stamp, pose in _head_poses(source, config):
        if (elapsed := prompter.elapsed(stamp)) >= spots[-1].end:
            break
        for spot, own in zip(spots, poses, strict=True):
            if spot.is_settled(elapsed):
                own.append(pose)
    heads = (np.reshape(own, (-1, 3, 4)) for own in poses)
    return [
        pitches_below(h[..., :3], s.position - h[..., 3]) for s, h in zip(spots, heads, strict=True)
    ]


def _head_poses(source: str, config: XRConfig) -> Iterator[_Pose]:
    if source.startswith("ros:"):
        require_ros()
        from gaze_ros.ros.live_source import head_messages

        for message in head_messages(source.removeprefix("ros:")):
            pose = pose_numbers(message.pose.position, message.pose.orientation)
            yield (
                seconds(message.header),
                config.inside_from_world.T @ config.heads(np.array([pose]))[0],
            )
        return
    recording = read_recording(Path(source), config)
    motion = recording.motion.turned(Z_UP_FROM_Y_UP.T) if recording.y_up else recording.motion
    poses = np.concatenate([motion.head_rotation, motion.head_position[..., None]], axis=-1)
    yield from zip(motion.stamps, poses, strict=True)
