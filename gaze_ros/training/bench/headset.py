"""Timing the headset's tracker."""

from pathlib import Path

import numpy as np
from transforms3d.quaternions import mat2quat

from gaze_ros.networks.xr_designs import input_shape
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.training.bench.figures import Figures, Stopwatch
from gaze_ros.xr.conventions import SIDES
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.tracker import XRGazeTracker


def time_headset(published: Path | None) -> Figures:
    """A whole step takes all four streams in, resamples them and gives the ray."""
    motion, watch = simulated_recording(0, seed=900).motion, Stopwatch()
    theirs = XRModel.load(published) if published else None
    for count in (3, 300):
        tracker, names = XRGazeTracker(), list(map(str, range(count)))
        centres = np.random.default_rng(0).normal((-0.4, 0, -0.6), 0.5, (count, 3))
        for frame, stamp in enumerate(motion.stamps.tolist()):
            turn = np.roll(mat2quat(motion.head_rotation[frame]), -1)
            head = [*motion.head_position[frame].tolist(), *turn.tolist()]
            with watch.timing(f"headset step, objects: {count}"):
                for side, points in zip(SIDES, motion.hands[frame], strict=True):
                    tracker.add_hand(side, stamp, points)
                tracker.add_objects(stamp, names, centres)
                tracker.add_head(stamp, head)
                tracker.step()
            if theirs and frame % 10 == 0:
                window = np.ones((1, *input_shape(theirs.design)), np.float32)
                with watch.timing("published networks alone, in eager torch"):
                    theirs.run(window)
    return watch.figures()
