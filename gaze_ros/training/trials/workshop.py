"""Running trials on every core, and what each of those processes makes once."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from tqdm import tqdm

from gaze_ros.core.camera import Camera
from gaze_ros.sim.person import Person
from gaze_ros.sim.renderer import Renderer
from gaze_ros.training.rendering import Portraits, random_person
from gaze_ros.vision.tracker import GazeTracker

Job = TypeVar("Job")
Result = TypeVar("Result")


def on_every_core(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`map`, with a progress bar."""
    workers = min(len(os.sched_getaffinity(0)), len(jobs))
    context = multiprocessing.get_context("spawn")  # OpenGL does not survive a fork.
    with ProcessPoolExecutor(workers, context, cv2.setNumThreads, (1,)) as pool:
        return list(tqdm(pool.map(work, jobs), total=len(jobs), unit="person", disable=None))


@cache
def tracker(model: str, detection_scale: float = 1.0) -> GazeTracker:
    """With no camera yet."""
    camera = Camera.from_field(1, 1)
    return GazeTracker(camera, model=model, device="cpu", detection_scale=detection_scale)


@cache
def renderer() -> Renderer:
    """This process's."""
    return Renderer()


def person(rng: np.random.Generator, portraits: Path | None) -> Person:
    """Painted, or with the skin of one of these photographs."""
    return random_person(rng, _portraits(portraits) if portraits else None)


_portraits = cache(Portraits)
