"""Ways to take an object from above."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.samples import SceneObject
from gaze_ros.core.transforms import about_z, rigid
from gaze_ros.robots.franka.arm import OPEN_WIDTH

WIDEST = OPEN_WIDTH - 0.006
# How far the tool centre point goes below the top. The palm is 37 mm above that point.
_DEPTHS = (0.025, 0.012)
_FINGERTIPS = 0.015
_LEVEL = math.sin(math.radians(15))
_POINTING_DOWN = np.diag([1.0, -1.0, -1.0])


@dataclass(frozen=True, eq=False)
class Grasp:
    """Where the hand closes, and on what width."""

    base_from_tcp: Array
    width: float


def grasps(item: SceneObject) -> Iterator[Grasp]:
    """The best first: across the narrowest side, deep, and with the wrist turned least."""
    top, height = item.centre[2] + item.reach[2], 2 * item.reach[2]
    bearing = math.atan2(item.centre[1], item.centre[0])
    upright = abs(item.pose[2, 2]) > math.cos(math.radians(15))
    if item.shape == "sphere" or (item.shape == "cylinder" and upright):
        sides = [(float(item.size[0]), k * math.pi / 12) for k in range(24)]
    else:
        # The fingers slide along the hand's y axis, a quarter turn from its heading.
        sides = [
            (float(width), math.atan2(axis[1], axis[0]) + turn)
            for width, axis in zip(item.size, item.pose[:3, :3].T, strict=True)
            for turn in (math.pi / 2, -math.pi / 2)
            if abs(axis[2]) < _LEVEL
        ]
    sides.sort(
        key=lambda side: (round(side[0], 4), abs(math.remainder(side[1] - bearing, math.tau)))
    )
    # Above its equator, a ball slips out of the fingers.
    for depth in [min(height / 2, 0.033)] if item.shape == "sphere" else _DEPTHS:
        point = *item.centre[:2], max(top - depth, top - height + _FINGERTIPS)
        for width, heading in sides:
            if item.grasp_width and width < sides[0][0] + 1e-4:
                width = item.grasp_width
            if width <= WIDEST:
                yield Grasp(rigid(about_z(heading) @ _POINTING_DOWN, point), width)
