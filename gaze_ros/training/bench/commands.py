"""Timing whole commands, each in a process of its own."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import DeviceError
from gaze_ros.core.usage import usage
from gaze_ros.sim.crowd import crowd_frames
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.training.bench.faces import SIZES
from gaze_ros.training.bench.figures import Figures
from gaze_ros.vision.sources.choose import Intrinsics, open_source
from gaze_ros.vision.stream import tracked, waiting_tracker
from gaze_ros.vision.tracker import ScheduledTrackerConfig
from gaze_ros.vision.video_file import writing_video
from gaze_ros.xr.motion import RATE_HZ, joined
from gaze_ros.xr.recordings.arrays import write_npz

_CLIPS_S, _RECORDINGS_S = (1, 60), (1, 3600)


def time_command(*arguments: object) -> dict[str, float]:
    """On one core. It must write a header and then its rows to standard output."""
    command, core = (
        [sys.executable, "-m", "gaze_ros.cli", *map(str, arguments)],
        min(os.sched_getaffinity(0)),
    )
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        os.sched_setaffinity(process.pid, {core})
        assert process.stdout
        rows, first, peak = -1, 0.0, 0
        for rows, _ in enumerate(process.stdout):
            first = time.perf_counter() if rows == 1 else first
            if rows % 500 == 1:
                with suppress(KeyError):  # It has just ended.
                    peak = usage(process.pid).peak_mb
        last = time.perf_counter()
    if process.returncode or rows < 1:
        raise DeviceError(f"`{' '.join(command[3:])}` gave no rows: run it alone to see why")
    times = {"first_row_s": round(first - started, 2), "whole_s": round(last - started, 2)}
    return {"frames": rows, **times, "peak_mb": peak}


def time_track(source: str) -> dict[str, float]:
    """`share` compares the whole command, start-up included, with decoding and `process` alone."""
    cv2.setNumThreads(1)
    tracker, started = waiting_tracker(ScheduledTrackerConfig()), time.perf_counter()
    frames = sum(1 for _ in tracked(open_source(source), tracker, Intrinsics(None)))
    bare, figures = time.perf_counter() - started, time_command("track", source)
    return figures | {"frames": frames, "share": round(bare / figures["whole_s"], 2)}


def time_commands() -> Figures:
    """`track` and `xr replay`, on a short and a long input."""
    figures = Figures()
    with tempfile.TemporaryDirectory() as folder:
        for seconds in _CLIPS_S:
            with writing_video(path := Path(folder, "clip.mp4")) as add:
                for frame in crowd_frames(Camera.from_field(*SIZES["720p"]), 1, 30 * seconds):
                    add(frame.rgb, frame.stamp)
            figures[f"track, {seconds} s"] = time_track(str(path))
        for seconds in _RECORDINGS_S:
            parts = [
                simulated_recording(k, 900, min(seconds, 30)) for k in range(-(-seconds // 30))
            ]
            motion = joined([part.motion for part in parts])
            write_npz(
                path := Path(folder, "wearer.npz"),
                replace(motion, stamps=np.arange(len(motion.stamps)) / RATE_HZ),
            )
            row = time_command("xr", "replay", path)
            figures[f"xr replay, {seconds} s"] = row | {
                "times_real": round(seconds / row["whole_s"], 1)
            }
    return figures
