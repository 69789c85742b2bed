"""Resampling streams to the causal 30 Hz window."""

import math
from functools import cached_property, lru_cache

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.xr.hands import centres
from gaze_ros.xr.motion import RATE_HZ, STREAMS, WINDOW, Motion, pitched_down
from gaze_ros.xr.plausibility import LONGEST_GAP_S, is_break, lengths

AGES = np.arange(WINDOW - 1, -1, -1) / RATE_HZ
MOST_OBJECTS_SEEN = 8
_SAME_TIME_S = 1e-3


class Resampling:
    """Reads samples at other times: linearly between them, and held for a while after one."""

    def __init__(self, stamps: Array, times: Array, hold: float = LONGEST_GAP_S) -> None:
        self._before = stamps.searchsorted(times + _SAME_TIME_S) - 1
        start = stamps[self._before]
        age = times - start
        self._after = np.minimum(self._before + (age > _SAME_TIME_S), len(stamps) - 1)
        span = stamps[self._after] - start + 1e-9
        self._share = (np.maximum(np.minimum(age, span), 0) / span * (span <= hold)).astype("f4")
        # Before the first sample, index -1 has given the last one, which lies in the future.
        self._share[(age < -_SAME_TIME_S) | (age > hold)] = np.nan

    def of(self, values: Array, columns: Array | None = None) -> Array:
        """`values` has a row for each stamp. `columns` (n, k) chooses from each window's rows."""
        if columns is None:
            earlier, later = values.take(self._before, axis=0), values.take(self._after, axis=0)
        else:
            earlier, later = (
                values[rows[..., None], columns[:, None]] for rows in (self._before, self._after)
            )
        share = self._share.reshape(self._share.shape + (1,) * (values.ndim - 1))
        return earlier + share * (later - earlier)


def likeliest_objects(objects: Array, eyes: Array, rest: Array, hands: Array) -> Array:
    """Indices (n, MOST_OBJECTS_SEEN): each hand's nearest, then those nearest the resting gaze."""
    offsets = objects - eyes[:, None]
    scores = np.fmax((offsets @ rest[..., None])[..., 0] / (lengths(offsets) + 1e-9), -2)
    nearest = np.fmin(lengths(objects[:, None] - hands[:, :, None]), 1e9)
    scores[np.arange(len(objects))[:, None], nearest.argmin(axis=2)] += nearest.min(axis=2) < 1e9
    return np.argpartition(-scores, MOST_OBJECTS_SEEN, axis=1)[:, :MOST_OBJECTS_SEEN]


class Windows:
    """The window that ends at any frame of a recording, as the live tracker would make it."""

    def __init__(self, motion: Motion, rest_pitch: float) -> None:
        self.motion, self._rest = motion, pitched_down(rest_pitch)[:, 0]

    @cached_property
    def starts(self) -> Array:
        """For each frame, the first one since the last break."""
        motion = self.motion
        steps = lengths(np.diff(motion.head_position, axis=0))
        chords = lengths(np.diff(motion.head_rotation[..., 0], axis=0))
        broken = is_break(np.diff(motion.stamps), steps, chords) | np.isnan(steps + chords)
        return np.maximum.accumulate(np.r_[0, np.arange(1, len(steps) + 1) * broken])

    @cached_property
    def _clock(self) -> Array:
        """The stamps, but never going back."""
        steps = np.diff(self.motion.stamps)
        return np.r_[0, np.where(steps > 0, steps, 1).cumsum()]

    def __call__(self, frames: Array, first: Array | None = None) -> Motion:
        """Before a window's `first` frame, that frame repeats."""
        motion, clock = self.motion, self._clock
        first = self.starts[frames] if first is None else first
        times = np.maximum(clock[frames, None] - AGES, clock[first, None])
        read, columns = Resampling(clock, times), None
        if motion.objects.shape[1] > MOST_OBJECTS_SEEN:
            eyes, rest = motion.head_position[frames], motion.head_rotation[frames] @ self._rest
            hands = centres(motion.hands[frames])
            columns = likeliest_objects(motion.objects[frames], eyes, rest, hands)
        streams = {name: read.of(getattr(motion, name)) for name in STREAMS if name != "objects"}
        return Motion(stamps=times, objects=read.of(motion.objects, columns), **streams)


@lru_cache(maxsize=2)
def _resampling(stamps: bytes, times: bytes, hold: float) -> Resampling:
    """A headset mostly samples its head and both hands at the same times."""
    return Resampling(np.frombuffer(stamps), np.frombuffer(times)[None], hold)


class Stream:
    """The last moments of one live input, in the order of their stamps."""

    _KEPT = 256

    def __init__(self, shape: tuple[int, ...], hold: float = LONGEST_GAP_S) -> None:
        self._hold, self._count = hold, 0
        self._stamps = np.zeros(2 * self._KEPT)
        self.values: Array = np.full((2 * self._KEPT, *shape), np.nan, np.float32)

    @property
    def newest_stamp(self) -> float:
        """Minus infinity while there is none."""
        return float(self._stamps[self._count - 1]) if self._count else -math.inf

    @property
    def newest(self) -> Array:
        """Its value."""
        return self.values[self._count - 1]

    def add(self, stamp: float, value: Array | float) -> None:
        """A late sample takes its place. One from long ago means that time has started again."""
        if stamp < self.newest_stamp - 1:
            self._count = 0
        elif self._count == len(self._stamps):
            self._keep_from(self._KEPT)
        place = end = self._count
        if stamp < self.newest_stamp:
            place = int(np.searchsorted(self._stamps[:end], stamp))
            for column in (self._stamps, self.values):
                column[place + 1 : end + 1] = column[place:end]
        self._stamps[place], self.values[place], self._count = stamp, value, end + 1

    def forget_before(self, stamp: float) -> None:
        """Drop what is older."""
        self._keep_from(int(np.searchsorted(self._stamps[: self._count], stamp - _SAME_TIME_S)))

    def at(self, times: Array, columns: Array | None = None) -> Array:
        """(1, times, ...). NaN where it is not known."""
        stamps = self._stamps[: self._count] if self._count else np.full(1, times.max() + 1)
        return _resampling(stamps.tobytes(), times.tobytes(), self._hold).of(self.values, columns)

    def _keep_from(self, first: int) -> None:
        for column in (self._stamps, self.values):
            column[: self._count - first] = column[first : self._count]
        self._count -= first
