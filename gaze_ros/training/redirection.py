"""Turning the eyes of a photograph sideways by a known angle, or shutting them.

Most people in photographs look into the lens. That label is exact, but a network would learn from
it to say "into the lens" of any real face. Sliding the irises spreads the exact label out.
"""

import math

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture

_IRIS_REACH_SPANS = 10.0 / 63
_IRIS_RADIUS_SPANS = 6.6 / 63


def turned_sideways(
    patch: Picture, eyes: Array, irises_x: Array, span: float, yaw: float, new_yaw: float
) -> Picture:
    """Slide each iris within its lids, and stretch the white to follow.

    `eyes` (2, 4, 2) holds each eye's outer corner, inner corner, upper lid and lower lid, and
    `span` is the unturned face's eye span, both in patch pixels.
    """
    shift = span * _IRIS_REACH_SPANS * (math.sin(new_yaw) - math.sin(yaw))
    radius = span * _IRIS_RADIUS_SPANS
    result = patch.copy()
    for eye, iris in zip(eyes, irises_x, strict=True):
        left, top = np.maximum(eye.min(axis=0) - 3, 0).astype(int)
        right, bottom = np.minimum(eye.max(axis=0) + 4, patch.shape[1::-1]).astype(int)
        if right <= left or bottom <= top:
            continue
        x, y = np.arange(left, right), np.arange(top, bottom)[:, None]
        start, end = sorted(eye[:2, 0])
        # The iris moves as a whole, and may slide under a corner. The corners stay.
        rims = np.clip([iris + shift - radius, iris + shift + radius], start + 1, end - 1)
        source_x = x - np.interp(x, [start, *rims, end], [0, shift, shift, 0])
        upper, lower = _lids(eye, x)
        source_upper, source_lower = _lids(eye, source_x)
        source_y = np.clip(
            y, np.minimum(source_upper, upper + 1), np.maximum(source_lower, lower - 1)
        )
        inside = np.clip(np.minimum(y - upper, lower - y) + 0.9, 0, 1).astype(np.float32)
        columns = np.broadcast_to(source_x, inside.shape).astype(np.float32)
        moved = cv2.remap(patch, columns, source_y.astype(np.float32), cv2.INTER_CUBIC)
        window = result[top:bottom, left:right]
        window[:] = cv2.blendLinear(moved, np.ascontiguousarray(window), inside, 1 - inside)
    return result


def shut(patch: Picture, eyes: Array, span: float) -> Picture:
    """Draw each upper lid down to the lower one. The lashes travel and the skin stretches."""
    height, width = patch.shape[:2]
    x, y = np.arange(width), np.arange(height)[:, None]
    source_y = np.tile(y, width).astype(float)
    for eye in eyes:
        upper, lower = _lids(eye, x)
        travel, lashes = (lower - upper) * 1.1, 0.025 * span
        above = (lower - lashes - y) / (travel + 0.05 * span)
        source_y -= travel * np.clip(1 - above, 0, 1) * (y <= lower + 0.5)
    columns = np.tile(x, (height, 1)).astype(np.float32)
    return cv2.remap(
        patch, columns, source_y.astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )


def _lids(eye: Array, x: Array) -> tuple[Array, Array]:
    """The rows of both lids at some columns: arcs from corner to corner."""
    outer, inner = eye[:2]
    along = np.clip((np.append(x, eye[2:, 0]) - outer[0]) / (inner[0] - outer[0] + 1e-9), 0, 1)
    chord, arc = outer[1] + along * (inner[1] - outer[1]), (4 * along * (1 - along)) ** 0.8
    heights = (eye[2:, 1] - chord[-2:]) / np.maximum(arc[-2:], 0.5)
    return chord[:-2] + heights[0] * arc[:-2], chord[:-2] + heights[1] * arc[:-2]
