"""Rendered scenes with known truth, and small helpers."""

import csv
import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from gaze_ros.core.geometry import angle_between, unit
from gaze_ros.sim.person import Person
from gaze_ros.sim.pose import Pose
from gaze_ros.sim.renderer import Lighting, Renderer
from gaze_ros.sim.sensor import D435_720P, d435_colour, d435_depth
from gaze_ros.vision.sources.frame import Frame

CAMERA = D435_720P
LENS = (0, 0, 0)


@cache
def person(seed):
    """Painted people with these seeds are in no training set."""
    return Person.random(np.random.default_rng([900, seed]))


def looking(target=LENS, *, at=(0, 0, 0.8), facing=None, who=1, **pose):
    at = np.array(at, float)
    facing = unit(-at if facing is None else facing)
    return Pose(person(who), at, facing, np.array(target, float), **pose)


def degrees_between(first, second):
    return np.degrees(angle_between(first, second))


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def vector(row, prefix):
    return np.array([float(row[f"{prefix}_{axis}"]) for axis in "xyz"])


class Studio:
    def __init__(self):
        self.renderer = Renderer()

    def frame(self, *poses, stamp=0.0, camera=CAMERA, depth=False):
        """What a D435 sees of some people before a wall."""
        rng = np.random.default_rng(round(stamp * 1000) % 1000)
        wall = np.full((camera.height, camera.width, 3), 150, np.uint8)
        rgb = d435_colour(self.renderer.draw(camera, poses, Lighting.room(), wall), rng)
        metres = d435_depth(np.minimum(self.renderer.depth(camera), 3), rng) if depth else None
        return Frame(rgb, stamp, "studio", 0, metres, camera)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *words):
        """Exit status 2 and one line, which has these words."""
        lines = self.err.strip().splitlines()
        assert (self.status, len(lines)) == (2, 1), self
        assert all(word in lines[0] for word in words), lines[0]
        return True
