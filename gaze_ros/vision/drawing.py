"""Rays drawn on their picture."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.geometry import frame_along
from gaze_ros.core.samples import GazeRay

VALID_RGB, INVALID_RGB = (40, 230, 110), (240, 90, 70)
_SUBPIXEL_BITS = 4
_CIRCLE = np.linspace(0, 2 * np.pi, 32)


def annotated(picture: Picture, camera: Camera, rays: Iterable[GazeRay]) -> Picture:
    """An RGB copy with each face's box, id and distance, and each valid ray with its cone."""
    canvas = picture.copy() if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
    weight = max(1, round(camera.height / 450))

    def line(pixels: Array, colour: tuple[int, int, int], thickness: int) -> None:
        points = np.clip(pixels, -1e5, 1e5) * 2**_SUBPIXEL_BITS
        cv2.polylines(
            canvas, [points.astype(np.int32)], False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS
        )

    for ray in rays:
        colour = VALID_RGB if ray.valid else INVALID_RGB
        if ray.face:
            line(ray.face.box[[0, 1, 2, 1, 2, 3, 0, 3, 0, 1]].reshape(-1, 2), colour, 1)
            label = f"{ray.id} {np.linalg.norm(ray.origin):.2f} m"
            corner = int(ray.face.box[0]), max(int(ray.face.box[1]) - 6, 12 * weight)
            cv2.putText(canvas, label, corner, 0, 0.2 + 0.2 * weight, colour, 1, cv2.LINE_AA)
        if ray.valid:
            length = min(0.25, ray.origin[2] / 3)
            tip = ray.origin + length * ray.direction
            rim = np.column_stack([np.cos(_CIRCLE), np.sin(_CIRCLE)]) * length * math.tan(ray.sigma)
            line(camera.project([ray.origin, tip]), colour, weight + 1)
            line(camera.project(tip + rim @ frame_along(ray.direction)[:, :2].T), colour, weight)
    return canvas


def caption(canvas: Picture, words: str) -> None:
    """Write a line of ASCII along the bottom, in place."""
    canvas[-32:] //= 4
    cv2.putText(canvas, words, (10, len(canvas) - 10), 0, 0.55, (255, 255, 255), 1, cv2.LINE_AA)
