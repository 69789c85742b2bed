"""Labelled training pictures of random people in random poses."""

import math
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.geometry import angles_from_direction, direction_from_angles, frame_along
from gaze_ros.sim.person import Person
from gaze_ros.sim.pose import Pose
from gaze_ros.sim.renderer import Lighting, Renderer
from gaze_ros.sim.sensor import clutter


@dataclass(frozen=True)
class Framing:
    """The size of a snapshot, and of the face in it."""

    width: int
    height: int
    eye_row: float
    span_px: float
    whole_face: bool


FRAMINGS = {
    "eyes": Framing(176, 96, 45, 84, whole_face=False),
    "face": Framing(144, 144, 58, 38, whole_face=True),
    "large-face": Framing(288, 288, 116, 92, whole_face=True),
}


def random_pose(person: Person, rng: np.random.Generator) -> Pose:
    """Head yaw to 60 degrees, and gaze from 25 up to 50 down or a little beyond, from the lens."""
    position = np.array([0, 0, rng.uniform(0.5, 2.0)])
    while True:
        if rng.random() < 0.5:
            head, gaze = rng.normal([0, 0], [23, 12]), rng.normal([0, -2], [17, 13])
        else:
            head = rng.uniform([-60, -45], [60, 35])
            gaze = head + rng.normal([0, -5], [15, 13])
        sight = direction_from_angles(np.radians(gaze))
        facing = direction_from_angles(np.radians(head))
        across, up, forward = sight @ frame_along(facing)
        comfortable = forward > 0.5 and abs(across) < 0.72 and -0.64 < up < 0.47
        if comfortable and abs(head[0]) <= 60 and -55 < gaze[1] < 38:
            break
    blink = rng.uniform(0.8, 1.05) if rng.random() < 0.05 else 0.0
    blinks = np.clip(blink + rng.normal(0, 0.03, 2), 0, 1)
    if rng.random() < 0.01:
        blinks[rng.integers(2)] = 1
    return Pose(
        person,
        position,
        facing,
        target=position + sight / rng.uniform(0.3, 2.0),
        right=(1.0, rng.normal(0, 0.08), 0.0),
        blink=tuple(blinks),
        widen=rng.normal([-0.15, 0], [0.4, 0.3]),
    )


def snapshot(
    renderer: Renderer, pose: Pose, framing: Framing, rng: np.random.Generator
) -> tuple[Picture, dict[str, float]]:
    """A picture of a person who is on the optical axis, and its row for labels.csv."""
    points = pose.points()
    if framing.whole_face:
        span = 63 * pose.person.metres_per_mm
    else:
        across = points["r_out"] + points["r_in"] - points["l_out"] - points["l_in"]
        span = math.hypot(*across[:2]) / 2
    focal = framing.span_px * pose.position[2] / span
    width, height = framing.width, framing.height
    camera = Camera(focal, focal, (width - 1) / 2, framing.eye_row, width, height)
    picture = renderer.draw(camera, [pose], Lighting.random(rng), clutter(rng, width, height))

    def degrees(prefix: str, direction: Array) -> dict[str, float]:
        yaw, pitch = np.degrees(angles_from_direction(direction))
        return {f"{prefix}yaw_deg": yaw, f"{prefix}pitch_deg": pitch}

    row = degrees("", pose.gaze) | degrees("head_", pose.facing)
    row["l_closed"], row["r_closed"] = map(float, pose.closed)
    for name, pixel in zip(points, camera.project(list(points.values())), strict=True):
        row[f"{name}_x"], row[f"{name}_y"] = pixel
    return picture, row
