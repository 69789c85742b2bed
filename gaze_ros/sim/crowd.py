"""Pictures of a real face that anyone has: NASA's public-domain portrait of Eileen Collins."""

import math

import cv2
import numpy as np

from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import require
from gaze_ros.vision.sources.frame import Frame, Frames

_HEAD = slice(20, 220), slice(125, 325)
_RATE_HZ, _SWAY_PX, _PAN_PX = 30, 12, 4


def crowd_frames(camera: Camera, faces: int, count: int, *, panning: bool = False) -> Frames:
    """Copies of her, up to ten, who sway before a busy wall."""
    samples = require("skimage.data", "demo")
    wall = cv2.resize(samples.rocket(), (camera.width, camera.height))
    columns, rows = (5, 2) if faces > 4 else (max(faces, 1), 1)
    width, height = camera.width // columns, camera.height // rows
    side = min(width - 2 * _SWAY_PX, height, camera.height // 2)
    head = cv2.resize(samples.astronaut()[_HEAD], (side, side), interpolation=cv2.INTER_AREA)
    for index in range(count):
        rgb = np.roll(wall, _PAN_PX * index * panning, axis=1)
        for face in range(faces):
            sway = round(_SWAY_PX * math.sin(math.pi * index / _RATE_HZ + face))
            left = face % columns * width + (width - side) // 2 + sway
            top = face // columns * height + (height - side) // 2
            rgb[top : top + side, left : left + side] = head
        depth = np.full(rgb.shape[:2], 1000, np.uint16)
        yield Frame(rgb, 1 + index / _RATE_HZ, "crowd", index, depth, camera)
