"""Hand skeletons. Ours has HOT3D's 20 points: five tips, the wrist, then each finger's joints."""

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import unit

POINTS, WRIST = 20, 5
_INDEX_KNUCKLE, _MIDDLE_KNUCKLE, _LITTLE_KNUCKLE = 8, 11, 17
_SLOTS = {
    20: np.arange(20),
    21: np.array([4, 8, 12, 16, 20, 0, 2, 3, 5, 6, 7, 9, 10, 11, 13, 14, 15, 17, 18, 19]),
    26: np.array([5, 10, 15, 20, 25, 1, 3, 4, 7, 8, 9, 12, 13, 14, 17, 18, 19, 22, 23, 24]),
}
# Of a right hand, index to little finger: where each knuckle is, and the three bones' lengths.
_KNUCKLES = np.array([(0.09, 0.024, 0), (0.093, 0.003, 0), (0.087, -0.016, 0), (0.078, -0.033, 0)])
_BONES = np.array([(40, 23, 21), (45, 27, 22), (42, 26, 22), (33, 19, 20)]) / 1000
_THUMB = np.array([(0.052, 0.042, -0.02), (0.08, 0.052, -0.032), (0.104, 0.052, -0.04)])
_RELAXED_CURL = 0.3


def from_skeleton(points: Array) -> Array:
    """(..., n, 3) of OpenXR's 26 joints, MediaPipe's 21 or HOT3D's 20, to our 20."""
    if points.shape[-2] not in _SLOTS:
        raise InputError(
            f"a hand has {points.shape[-2]} joints: give OpenXR's 26, MediaPipe's 21, HOT3D's 20, "
            "one wrist or controller pose, or none while it is lost"
        )
    return points.take(_SLOTS[points.shape[-2]], axis=-2)


def shaped(curl: float | Array = _RELAXED_CURL) -> Array:
    """(..., 2, 20, 3): both hands about their wrists, with x to the fingers and z off the back.

    Each finger joint bends by `curl`, which may be an array of shape (..., 2).
    """
    bends = (np.ones(2) * curl)[..., None, None] * np.arange(1, 4)
    steps = _BONES[..., None] * np.stack([np.cos(bends), 0 * bends, -np.sin(bends)], axis=-1)
    joints = _KNUCKLES[:, None] + steps.cumsum(axis=-2)
    hands = np.zeros((*joints.shape[:-3], POINTS, 3))
    hands[..., [6, 7, 0], :], hands[..., 1:5, :] = _THUMB, joints[..., 2, :]
    hands[..., 8::3, :], hands[..., 9::3, :] = _KNUCKLES, joints[..., 0, :]
    hands[..., 10::3, :] = joints[..., 1, :]
    hands[..., 0, :, 1] *= -1
    return hands


STATIC_HANDS = shaped()


def made_static(hands: Array) -> Array:
    """(..., 2, 20, 3) with their wrists' poses, but the static hand's fingers."""
    wrists = hands[..., WRIST, :]
    x = unit(hands[..., _MIDDLE_KNUCKLE, :] - wrists)
    to_thumb = hands[..., _INDEX_KNUCKLE, :] - hands[..., _LITTLE_KNUCKLE, :]
    z = unit(np.cross(x, to_thumb * [[-1], [1]]))
    return wrists[..., None, :] + STATIC_HANDS @ np.stack([x, np.cross(z, x), z], axis=-2)


def centres(hands: Array) -> Array:
    """The mean of each hand's points. As a product, since that is several times faster."""
    return np.full(hands.shape[-2], 1 / hands.shape[-2], hands.dtype) @ hands
