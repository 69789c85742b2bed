"""Directions, frames and what a ray hits."""

import math

import numpy as np
from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array


def unit(vectors: ArrayLike) -> Array:
    """Scale a vector, or each row, to length one."""
    array = np.asarray(vectors, dtype=float)
    return array / np.sqrt((array * array).sum(axis=-1, keepdims=True))


def angle_between(first: ArrayLike, second: ArrayLike) -> Array:
    """The angle between two directions, or each pair of rows. Exact near 0 and near pi."""
    a, b = unit(first), unit(second)
    return 2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1))


def frame_along(forward: ArrayLike, right: ArrayLike = (1.0, 0.0, 0.0)) -> Array:
    """The rotation whose columns are axes: z along `forward`, and x as near `right` as can be."""
    # Scalar arithmetic: this runs several times a frame, and np.cross alone takes longer.
    zx, zy, zz = unit(forward).tolist()
    rx, ry, rz = np.asarray(right, dtype=float).tolist()
    yx, yy, yz = zy * rz - zz * ry, zz * rx - zx * rz, zx * ry - zy * rx
    length = math.hypot(yx, yy, yz)
    if length < 1e-12:
        return frame_along(forward, np.eye(3)[np.argmin(np.abs([zx, zy, zz]))])
    yx, yy, yz = yx / length, yy / length, yz / length
    return np.array(
        [[yy * zz - yz * zy, yx, zx], [yz * zx - yx * zz, yy, zy], [yx * zy - yy * zx, yz, zz]]
    )


def direction_from_angles(angles: ArrayLike) -> Array:
    """(yaw, pitch) to a direction in an optical frame whose z axis passes through the eyes.

    (0, 0) looks into the lens, positive yaw to the picture's right and positive pitch up:
    direction = (cos p sin y, -sin p, -cos p cos y).
    """
    array = np.asarray(angles, dtype=float)
    sin, cos = np.sin(array), np.cos(array)
    direction = np.empty((*array.shape[:-1], 3))
    direction[..., 0] = cos[..., 1] * sin[..., 0]
    direction[..., 1] = -sin[..., 1]
    direction[..., 2] = -cos[..., 1] * cos[..., 0]
    return direction


def angles_from_direction(direction: ArrayLike) -> Array:
    """The inverse of `direction_from_angles`."""
    array = np.asarray(direction, dtype=float)
    x, y, z = array[..., 0], array[..., 1], array[..., 2]
    return np.stack([np.arctan2(x, -z), np.arctan2(-y, np.hypot(x, z))], axis=-1)


def intersect_plane(
    origin: Array, direction: Array, point: ArrayLike, normal: ArrayLike
) -> Array | None:
    """Where a ray meets a plane, or None if it runs along it or away from it."""
    normal = unit(normal)
    approach = float(direction @ normal)
    if abs(approach) < 1e-12:
        return None
    reach = float((np.asarray(point) - origin) @ normal) / approach
    return origin + reach * direction if reach >= 0 else None


def intersect_box(
    origin: Array,
    direction: Array,
    centre: ArrayLike,
    size: ArrayLike,
    rotation: ArrayLike | None = None,
) -> Array | None:
    """The first point of a ray in a solid box, or None. `rotation`'s columns are the box's axes."""
    axes = np.eye(3) if rotation is None else np.asarray(rotation, dtype=float)
    start, step = (origin - np.asarray(centre)) @ axes, direction @ axes
    enter, leave = 0.0, math.inf
    for position, speed, half in zip(start, step, np.asarray(size) / 2, strict=True):
        if abs(speed) > 1e-12:
            near, far = sorted([(-half - position) / speed, (half - position) / speed])
            enter, leave = max(enter, near), min(leave, far)
        elif abs(position) > half:
            return None
    return origin + enter * direction if enter <= leave else None
