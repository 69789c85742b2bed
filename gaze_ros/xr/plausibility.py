"""Telling a wrong unit or a wrong world from a real movement. Each takes one frame or many."""

import math

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError

LONGEST_GAP_S, OBJECTS_HELD_S = 0.25, 2.0
MOST_OBJECTS, FURTHEST = 1000, 1e5
_JUMP, _TOP_SPEED = 0.08, 3.0
_TURN, _TOP_TURN_RATE = math.radians(12), math.radians(450)
_ARMS_REACH = 3.0
_ONES = np.ones(3, np.float32)


def is_break(seconds: Array | float, distance: Array | float, chord: Array | float) -> Array | bool:
    """Whether two head poses are split by a gap, or by a recentring of the world.

    `chord` is the distance between their forward axes' tips.
    """
    too_far = (distance > _JUMP + _TOP_SPEED * seconds) | (chord > _TURN + _TOP_TURN_RATE * seconds)
    return (seconds > LONGEST_GAP_S) | (seconds < 0) | too_far


def check_reach(distance: float) -> None:
    """`distance` is from the head to a hand."""
    if distance > _ARMS_REACH:
        raise InputError(
            f"a hand is over {_ARMS_REACH:g} m from the head: give metres, not millimetres or "
            "centimetres, and both in one frame"
        )


def check_upright(rises: float, ever_rose: float) -> None:
    """How far the top of the head points up, from -1 to 1: lately, and at the most."""
    if rises < -0.35:
        raise InputError("the head is upside down: flip the world, or set `world` and `head_up`")
    if ever_rose < 0.35:
        raise InputError("the head lies on its side: set `world` to y_up or z_up, and `forward`")


def check_count(objects: int) -> None:
    """`objects` is how many came at once."""
    if objects > MOST_OBJECTS:
        raise InputError(f"there are over {MOST_OBJECTS} objects: give fewer")


def check_jumps(share: float) -> None:
    """`share` is that of the head's steps which are too long to be real."""
    if share > 0.5:
        raise InputError("the head keeps jumping: give metres, not millimetres, at 10 Hz or more")


def lengths(vectors: Array) -> Array:
    """Of 3-vectors. A product is faster than a sum over so short an axis."""
    return np.sqrt(np.square(vectors) @ _ONES)
