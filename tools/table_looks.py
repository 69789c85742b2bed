"""The error on rendered people who look at a table, through a simulated D435 and the tracker.

    python tools/table_looks.py [PORTRAITS]

PORTRAITS is a folder from `gaze-ros label` whose photographs were not trained on.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaze_ros import GazeTracker
from gaze_ros.core.geometry import angle_between, frame_along, unit
from gaze_ros.sim.pose import Pose
from gaze_ros.sim.renderer import Lighting, Renderer
from gaze_ros.sim.sensor import D435_720P, clutter, d435_colour
from gaze_ros.training.rendering import Portraits, random_person

CAMERA = replace(D435_720P, cx=200, cy=200, width=400, height=400)  # The middle of the picture.
PEOPLE, LOOKS, STEPS = 30, 4, 5
EYES_ABOVE_TABLE = 0.45
CAMERA_ABOVE_TABLE = {"at eye level": 0.45, "15 cm above the table": 0.15}


def looks(renderer, tracker, person, distance, camera_height, rng):
    """Yield (ray or None, true direction). The person faces the lens, then turns to a spot."""
    eyes, drop = np.array([0, 0, distance]), EYES_ABOVE_TABLE - camera_height
    camera_from_room = frame_along([0, -drop, np.sqrt(distance**2 - drop**2)]).T
    lighting, wall = Lighting.random(rng), clutter(rng, CAMERA.width, CAMERA.height)
    for _ in range(LOOKS):
        reach = camera_from_room @ [
            rng.uniform(-0.3, 0.3),
            EYES_ABOVE_TABLE,
            -rng.uniform(0.4, 0.7),
        ]
        head_share = rng.uniform(0.4, 0.8)
        tracker.reset()
        for step, turned in enumerate(np.linspace(0, 1, STEPS)):
            gaze = unit((1 - turned) * unit(-eyes) + turned * unit(reach))
            facing = unit((1 - head_share) * unit(-eyes) + head_share * gaze)
            pose = Pose(person, eyes, facing, eyes + np.linalg.norm(reach) * gaze)
            rgb = d435_colour(renderer.draw(CAMERA, [pose], lighting, wall), rng)
            rays = tracker.process(rgb, step / 30)
        yield (rays[0] if rays and rays[0].valid else None), gaze


def main(portraits):
    renderer, tracker = Renderer(), GazeTracker(CAMERA, detection_scale=1.0, search_period_s=0)
    print("| Camera | Distance | Valid | Mean | Median | In the cone |")
    for place, height in CAMERA_ABOVE_TABLE.items():
        for distance in (0.8, 1.0, 1.5):
            results = []
            for number in range(PEOPLE):
                rng = np.random.default_rng([903, number])
                person = random_person(rng, portraits)
                results += looks(renderer, tracker, person, distance, height, rng)
            errors, sigmas = np.degrees(
                [
                    (angle_between(ray.raw_direction, gaze), ray.sigma)
                    for ray, gaze in results
                    if ray
                ]
            ).T
            valid, inside = len(errors) / len(results), np.mean(errors <= sigmas)
            figures = f"{valid:.0%} | {errors.mean():.1f}° | {np.median(errors):.1f}°"
            print(f"| {place} | {distance} m | {figures} | {inside:.0%} |")


if __name__ == "__main__":
    main(Portraits(Path(sys.argv[1])) if sys.argv[1:] else None)
