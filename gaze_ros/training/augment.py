"""Making a clean patch look as a real camera, far away in a real room, would see it."""

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture


def jittered(landmarks: Array, span: float, rng: np.random.Generator, amount: float) -> Array:
    """Landmarks as a tracker might misplace them: shifted by `amount` spans, scaled and turned."""
    centre = landmarks[:4].mean(axis=0)
    stretch, turn = np.exp(rng.normal(0, amount)), rng.normal(0, amount)
    linear = stretch * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    return (landmarks - centre) @ linear + centre + span * rng.normal(0, amount, 2)


def _paint(patch: Picture, outline: Array, rng: np.random.Generator) -> Picture:
    height, width = patch.shape[:2]
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [outline.astype(np.int32)], 255, cv2.LINE_AA)
    alpha = cv2.GaussianBlur(mask, (0, 0), rng.uniform(0.3, 2)).astype(np.float32) / 255
    cells = rng.integers(2, 8, 2)
    shades = rng.uniform(10, 240) + rng.uniform(0, 25) * rng.normal(
        0, 1, (*cells, *patch.shape[2:])
    )
    cover = cv2.resize(np.clip(shades, 0, 255).astype(np.uint8), (width, height))
    return cv2.blendLinear(cover, patch, alpha, 1 - alpha)


def covered(patch: Picture, centre: Array, radius: float, rng: np.random.Generator) -> Picture:
    """Put something, such as a hand or a cup, over a spot."""
    turns = np.linspace(0, 2 * np.pi, 9)[:-1] + rng.random()
    reach = radius * rng.uniform(0.85, 1.4, (8, 1))
    return _paint(patch, centre + reach * np.column_stack([np.cos(turns), np.sin(turns)]), rng)


def masked(patch: Picture, landmarks: Array, span: float, rng: np.random.Generator) -> Picture:
    """Put a surgical mask on the face whose landmarks are given in patch pixels."""
    eyes = landmarks[:4].mean(axis=0)
    bridge = eyes + rng.uniform(0.25, 0.6) * (landmarks[6] - eyes)
    cheek = rng.uniform(0.3, 0.5)
    sides = eyes + span * np.array([[1.1, cheek], [0.9, 1.4], [0, 2], [-0.9, 1.4], [-1.1, cheek]])
    return _paint(patch, np.vstack([bridge, sides]), rng)


def degraded(patch: Picture, rng: np.random.Generator, smallest: float) -> Picture:
    """Uneven light, blur, fewer pixels (down to the share `smallest`), noise and compression."""
    height, width = size = patch.shape[:2]
    levels = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.28))
    light = cv2.resize(np.exp(rng.normal(0, 0.13, (2, 4))).astype(np.float32), size[::-1])
    light *= np.float32(rng.uniform(0.45, 1.1))
    pixels = cv2.LUT(patch, levels.astype(np.float32)) * light.reshape(
        size + (1,) * (patch.ndim - 2)
    )
    if rng.random() < 0.08:
        streak = rng.integers(2, max(width // 16, 3) + 1)
        pixels = cv2.blur(pixels, (streak, 1) if rng.random() < 0.6 else (1, streak))
    share = smallest ** rng.random() if rng.random() < 0.5 else 1.0
    if blur := rng.uniform(0.3, 0.75) / share * (share < 1 or rng.random() < 0.35):
        pixels = cv2.GaussianBlur(pixels, (0, 0), blur)
    elif rng.random() < 0.4:  # Many cameras sharpen.
        pixels += rng.uniform(0.3, 1.5) * (pixels - cv2.GaussianBlur(pixels, (0, 0), 1.2))
    pixels = cv2.resize(pixels, (round(width * share), round(height * share)))
    pixels += 5 * rng.random() ** 2 * rng.standard_normal(pixels.shape, np.float32)
    small = np.clip(pixels + 0.5, 0, 255).astype(np.uint8)
    if rng.random() < 0.2:
        _, stored = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, rng.integers(45, 95)])
        small = cv2.imdecode(stored, cv2.IMREAD_UNCHANGED)
    return cv2.resize(small, (width, height))
