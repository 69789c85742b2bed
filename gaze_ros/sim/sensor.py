"""What a RealSense D435 makes of a scene."""

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera

D435_720P = Camera(fx=921, fy=921, cx=642, cy=359, width=1280, height=720)
# Pepper's top camera, as naoqi_driver2 describes it, without its slight distortion.
PEPPER_VGA = Camera(fx=556.8, fy=555.9, cx=309.4, cy=230.6, width=640, height=480)
PEPPER_QVGA = Camera(fx=274.1, fy=275.7, cx=141.2, cy=106.7, width=320, height=240)
_DEPTH_NOISE_AT_ONE_METRE = 0.005


def d435_colour(rgb: Picture, rng: np.random.Generator) -> Picture:
    """Add the lens's blur and the sensor's indoor noise."""
    grain = 2.5 * rng.standard_normal((*rgb.shape[:2], 1), np.float32)
    return np.clip(cv2.GaussianBlur(rgb, (0, 0), 0.7) + grain + 0.5, 0, 255).astype(np.uint8)


def d435_depth(metres: Array, rng: np.random.Generator) -> Array:
    """Millimetres as uint16: noise that grows with distance squared, and holes, which read 0."""
    height, width = metres.shape

    def blotches() -> Array:
        coarse = rng.standard_normal((height // 6 + 1, width // 6 + 1), np.float32)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    seen = np.where(metres < 10, metres, 0).astype(np.float32)
    # Stereo matching fails along steps in depth, and here and there on plain surfaces.
    steps = cv2.morphologyEx(seen, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 0.08
    noisy = seen + _DEPTH_NOISE_AT_ONE_METRE * seen**2 * blotches()
    return np.where(steps | (blotches() > 1.5), 0, noisy * 1000 + 0.5).astype(np.uint16)


def clutter(rng: np.random.Generator, width: int, height: int) -> Picture:
    """A background of random blobs and edges, or now and then a plain one."""
    base = rng.uniform(0, 230)
    cells = rng.integers(2, 9)
    coarse = base + rng.uniform(0, 70) * rng.normal(0, 1, (cells, cells, 1))
    coarse = np.clip(coarse + rng.normal(0, 8, (cells, cells, 3)), 0, 255).astype(np.uint8)
    picture = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(rng.integers(0, 8)):
        corners = (rng.uniform(-0.3, 1.3, (3, 2)) * [width, height]).astype(np.int32)
        shade = rng.uniform(0, 220) + rng.uniform(0, 35, 3)
        cv2.fillPoly(picture, [corners], shade.tolist(), cv2.LINE_AA)
    return picture
