"""From windows to a network's input: the one path for training and for live use.

Each encoder also returns world_from_input, (n, 3, 3), which turns the network's answer back.
"""

import math
from itertools import pairwise

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.transforms import about_z
from gaze_ros.networks.xr_designs import KEY_FRAMES, OBJECTS, TOKEN_WIDTH, CompactDesign, XRDesign
from gaze_ros.xr.hands import POINTS, STATIC_HANDS, WRIST, centres, made_static
from gaze_ros.xr.motion import (
    ARIA_REST_PITCH_DEG,
    WINDOW,
    Z_UP_FROM_Y_UP,
    Motion,
    pitched_down,
    with_room_for,
)
from gaze_ros.xr.plausibility import lengths

_KEYS = np.array(KEY_FRAMES)
_TOUCHING = 0.15
# Where the published checkpoints' training data had the head, which way it faced, and how far
# MANO's translation, which HOT3D's were given for a wrist, lies from the wrist.
_TO_MINUS_X = np.diag([-1.0, -1, 1])
_ADT_HEAD = np.array([0.5, 1.57, 2.0])
_FROM_ADT = about_z(math.radians(-135)) @ Z_UP_FROM_Y_UP
_MANO_OFFSETS = np.array([(0.0957, -0.0064, -0.0062), (-0.0957, -0.0064, -0.0062)])
_HANGING_HANDS = np.array([(-0.15, -0.22, -0.55), (-0.15, 0.22, -0.55)])


def encode(design: XRDesign, windows: Motion, rest_pitch: float) -> tuple[Array, Array]:
    """float32 inputs, and world_from_input."""
    if isinstance(design, CompactDesign):
        return _tokens(windows, rest_pitch)
    return _points(windows, rest_pitch, design.frame, design.points, static=design.static_hands)


def _tokens(windows: Motion, rest_pitch: float) -> tuple[Array, Array]:
    """(n, 3 + OBJECTS, TOKEN_WIDTH): the head, both hands, and the objects nearest to its aim.

    All is in the frame of the newest resting gaze, so only gravity tells of the world.
    """
    count, head_from_rest = len(windows.stamps), pitched_down(rest_pitch).astype("f4")
    world_from_rest = windows.head_rotation[:, -1] @ head_from_rest
    aims = (windows.head_rotation @ head_from_rest[:, 0]) @ world_from_rest
    eyes, objects = windows.head_position.take(_KEYS, 1), with_room_for(windows.objects, OBJECTS)
    things = np.concatenate([centres(windows.hands), objects], axis=2).take(_KEYS, 1)
    things = (things - eyes[:, :, None]).swapaxes(1, 2) @ world_from_rest[:, None]
    distances = lengths(things)[..., None] + 1e-4
    if things.shape[1] > 2 + OBJECTS:
        aside = -things[:, :, -1, 0] / distances[:, :, -1, 0]
        aside[:, :2] = -3, -2
        chosen = np.arange(count)[:, None], aside.argsort(axis=1)[:, : 2 + OBJECTS]
        things, distances = things[chosen], distances[chosen]
    directions = things / distances
    to_hands = lengths(things[:, :, :, None] - things[:, None, :2].swapaxes(2, 3))
    parts = (
        distances > 0,
        directions,
        3 * (directions - aims.take(_KEYS, 1)[:, None])[..., 1:],
        0.3 / np.maximum(distances, 0.15),
        2 * np.exp(to_hands / -_TOUCHING),
    )
    tokens = np.zeros((count, 3 + OBJECTS, TOKEN_WIDTH), np.float32)
    tokens[:, 1:] = np.concatenate(parts, axis=-1).reshape(count, 2 + OBJECTS, -1)
    travel = (eyes - eyes[:, -1:]) @ world_from_rest
    head = (
        6 * aims[..., 1:].reshape(count, -1),
        world_from_rest[:, 2],
        6 * travel.reshape(count, -1),
    )
    tokens[:, 0, : 2 * WINDOW + 3 + 3 * len(_KEYS)] = np.concatenate(head, axis=1)
    tokens[np.isnan(tokens)] = 0
    return tokens, world_from_rest


def _points(
    windows: Motion, rest_pitch: float, frame: str, points: int, *, static: bool
) -> tuple[Array, Array]:
    """(n, WINDOW, 2 * points + 7, 3), as `hoigaze.Inputs` unpacks it."""
    count = len(windows.stamps)
    # These networks know the forward axis of Aria's glasses.
    as_aria = pitched_down(rest_pitch - math.radians(ARIA_REST_PITCH_DEG))[:, 0]
    facing, eyes = windows.head_rotation @ as_aria, windows.head_position
    left = windows.head_rotation[:, -1, :, 1] * (1, 1, 0) + (0, 1e-9, 0)
    left /= lengths(left)[:, None]
    up = np.broadcast_to((0.0, 0, 1), left.shape)
    world_from_input = np.stack([np.cross(left, up), left, up], axis=-1) @ _TO_MINUS_X
    hanging = eyes[:, :, None] + _HANGING_HANDS @ world_from_input.swapaxes(1, 2)[:, None]
    hands = windows.hands
    if points == POINTS and hands.shape[3] != POINTS:
        hands = hands.mean(axis=3, keepdims=True) + STATIC_HANDS - STATIC_HANDS.mean(1)[:, None]
    hands = _held(made_static(hands) if static else hands, hanging[..., None, :])
    wrists = hands[..., WRIST, :] if frame == "hot3d" else _held(windows.wrists, hanging)
    nearest = _nearest_objects(hands, windows.objects)
    hands = hands.mean(axis=3, keepdims=True) if points == 1 else hands
    places = [wrists, eyes[:, :, None], hands.reshape(count, WINDOW, -1, 3), nearest]
    packed = np.concatenate(places, axis=2)
    if frame == "world":
        world_from_input = np.broadcast_to(np.eye(3), (count, 3, 3))
    else:
        world_from_input = world_from_input @ _FROM_ADT if frame == "adt" else world_from_input
        packed = (packed - eyes[:, -1, None, None]) @ world_from_input[:, None]
        packed += _ADT_HEAD * (frame == "adt")
        packed[:, :, :2] += _MANO_OFFSETS * (frame == "hot3d")
    side = np.nan_to_num(attended_hand(windows))[..., None] == (0, 1, 2)
    extras = np.stack([facing @ world_from_input, side], axis=2)
    return np.concatenate([packed, extras], axis=2).astype(np.float32), world_from_input


def attended_hand(windows: Motion) -> Array:
    """The paper's label: 0 if the left hand is at the smaller angle to the true gaze, else 1."""
    offsets = centres(windows.hands) - windows.head_position[:, :, None]
    cosines = np.fmax((offsets * windows.gaze[:, :, None]).sum(-1) / lengths(offsets), -2)
    return np.asarray(cosines[..., 1] >= cosines[..., 0], np.float32)


def _held(values: Array, otherwise: Array) -> Array:
    """A lost hand stays where it was last seen, or first will be; one never seen hangs."""
    values = values.copy()
    for frames in (range(WINDOW), range(WINDOW - 1, -1, -1)):
        for earlier, later in pairwise(frames):
            np.copyto(values[:, later], values[:, earlier], where=np.isnan(values[:, later]))
    return np.where(np.isnan(values), otherwise, values)


def _nearest_objects(hands: Array, objects: Array) -> Array:
    """To each hand's centre, which stands in where there is none."""
    middles, objects = centres(hands), with_room_for(objects, 1)
    apart = np.fmin(lengths(objects[:, :, None] - middles[:, :, :, None]), 1e9)
    nearest = np.take_along_axis(objects, apart.argmin(axis=3)[..., None], axis=2)
    return np.where(np.isnan(nearest), middles, nearest)
