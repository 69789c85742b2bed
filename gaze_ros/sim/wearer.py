"""What a headset, with an eye tracker, records of a simulated activity.

The head follows a shift of the gaze late, and only part of the way (Freedman, 2008).
"""

import math
from itertools import pairwise

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import unit
from gaze_ros.core.transforms import about_z
from gaze_ros.sim.activity import ACTIVITIES, BODY, GRIPS, HANDS, HEADING, OBJECTS, Activity
from gaze_ros.xr import hands as skeleton
from gaze_ros.xr.motion import (
    ARIA_REST_PITCH_DEG,
    RATE_HZ,
    Motion,
    Recording,
    level_rotation,
    pitched_down,
)

SECONDS = 30.0
_STREAM = 7100
_NECK, _FIXATION_S = 0.1, 0.45
_ELBOWS = np.array([(-0.05, 0.25, -0.5), (-0.05, -0.25, -0.5)])


def simulated_recording(number: int, seed: int = 0, seconds: float = SECONDS) -> Recording:
    """As in HOT3D, the origin is near the head, which starts out facing -x."""
    rng, kind = np.random.default_rng([_STREAM, seed, number]), list(ACTIVITIES)[number % 3]
    activity = Activity(rng, kind, seconds)
    states = activity.states
    targets, heading = _fixations(activity, rng), states[:, HEADING, 0]
    body = states[:, BODY] + rng.uniform(0.005, 0.06) * _wander(rng, len(states), 3, 1.2) * (
        1,
        1,
        0.5,
    )
    rest = _resting_gaze(unit(targets - body), heading, rng)
    roll = _wander(rng, len(states), 1, 1.0)[:, 0] * 0.08
    rolled = np.stack([0 * roll, np.cos(roll), np.sin(roll)], axis=-1)
    forward = np.broadcast_to((1.0, 0, 0), rolled.shape)
    rotation = level_rotation(rest) @ pitched_down(-math.radians(ARIA_REST_PITCH_DEG))
    rotation = rotation @ np.stack([forward, rolled, np.cross(forward, rolled)], axis=-1)
    eyes = body + _NECK * (rotation[..., 0] - (1, 0, 0))
    hands = _hands(states, rng)
    motion = Motion(
        stamps=np.arange(len(states)) / RATE_HZ,
        head_position=eyes,
        head_rotation=rotation,
        wrists=hands[:, :, skeleton.WRIST],
        hands=hands,
        objects=states[:, OBJECTS:],
        gaze=unit(targets - eyes),
    )
    return Recording(
        name=f"simulated {number}",
        motion=motion.turned(about_z(math.pi + rng.normal(0, 0.2))),
        activity=kind,
        split="test" if number // 3 % 4 == 3 else "train",
    )


def _fixations(activity: Activity, rng: np.random.Generator) -> Array:
    """The point that is looked at. It hops about on its target."""
    states, frames = activity.states, len(activity.states)
    targets = np.empty((frames, 3))
    looks = sorted(activity.looks, key=lambda look: look.frame)
    starts = np.clip([0, *(look.frame for look in looks[1:]), frames], 0, frames)
    for look, (start, end) in zip(looks, pairwise(starts), strict=True):
        on_row = isinstance(look.target, int)
        targets[start:end] = states[start:end, look.target] if on_row else look.target
    hops = (rng.random(frames) < 1 / (_FIXATION_S * RATE_HZ)).cumsum()
    targets += rng.normal(0, rng.uniform(0.015, 0.04), (hops[-1] + 1, 3))[hops]
    return _lagged(targets, 0.02)


def _resting_gaze(gaze: Array, heading: Array, rng: np.random.Generator) -> Array:
    """Where the gaze would be with the eyes at rest in the head."""
    level = np.stack([np.cos(heading), np.sin(heading), 0 * heading], axis=-1)
    easy_pitch = math.radians(rng.uniform(35, 52))
    frames = level_rotation(math.cos(easy_pitch) * level - (0, 0, math.sin(easy_pitch)))
    ahead, left, up = np.einsum("fi,fij->jf", gaze, frames)
    angles = np.column_stack([np.arctan2(left, ahead), np.arcsin(np.clip(up, -1, 1))])
    # In a task of one's own, the head may set out before the eyes do (Pelz et al., 2001).
    lag, frames_on = rng.uniform(0.08, 0.2), np.arange(len(gaze))
    early = lag * RATE_HZ * (rng.uniform(0.3, 1.7) + 0.4 * _wander(rng, len(gaze), 1, 1.5)[:, 0])
    angles = np.column_stack([np.interp(frames_on + early, frames_on, a) for a in angles.T])
    angles = _lagged(_lagged(angles * rng.uniform((0.7, 0.7), (1.0, 0.95)), lag), lag)
    angles += np.radians(rng.uniform(1.5, (5, 3.5))) * _wander(rng, len(gaze), 2, 0.9)
    yaw, pitch = (angles + np.radians(rng.normal(0, (2, 3)))).T
    local = np.stack([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)])
    return np.einsum("fij,jf->fi", frames, local)


def _hands(states: Array, rng: np.random.Generator) -> Array:
    """Fingers point away from the elbows."""
    centres = states[:, HANDS : HANDS + 2] + 0.008 * _wander(rng, len(states), 6, 0.3).reshape(
        -1, 2, 3
    )
    heading = states[:, HEADING, 0]
    body = level_rotation(np.stack([np.cos(heading), np.sin(heading), 0 * heading], axis=-1))
    elbows = states[:, BODY, None] + _ELBOWS @ body.swapaxes(1, 2)
    points = skeleton.shaped(states[:, GRIPS, :2]) @ level_rotation(centres - elbows).swapaxes(2, 3)
    return points - points.mean(axis=2, keepdims=True) + centres[:, :, None]


def _lagged(values: Array, seconds: float) -> Array:
    """Each column through a first-order lag."""
    kernel = np.exp(-np.arange(math.ceil(5 * seconds * RATE_HZ) + 1) / (seconds * RATE_HZ))
    padded = np.pad(values, ((len(kernel) - 1, 0), (0, 0)), "edge")
    return np.column_stack([np.convolve(c, kernel / kernel.sum(), "valid") for c in padded.T])


def _wander(rng: np.random.Generator, frames: int, columns: int, seconds: float) -> Array:
    """Smooth noise, of deviation 1."""
    lead_in = round(5 * seconds * RATE_HZ)
    noise = _lagged(_lagged(rng.normal(size=(lead_in + frames, columns)), seconds / 2), seconds / 2)
    return noise[lead_in:] * math.sqrt(2 * seconds * RATE_HZ)
