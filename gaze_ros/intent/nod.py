"""Recognising a nod."""

import math
from collections import deque

import numpy as np

_LONGEST_S = 1.0
_LEAST_DIP = math.radians(7)


class NodDetector:
    """A dip of the head and its return, within a second."""

    def __init__(self) -> None:
        self._pitches: deque[tuple[float, float]] = deque(maxlen=500)

    def reset(self) -> None:
        """Forget the movement so far."""
        self._pitches.clear()

    def update(self, stamp: float, pitch: float) -> bool:
        """Whether a nod ends with this sample. `pitch` is the head's, positive upwards."""
        self._pitches.append((stamp, pitch))
        pitches = np.array([p for then, p in self._pitches if 0 <= stamp - then <= _LONGEST_S])
        if len(pitches) < 5:
            return False
        # A median of three, so that one bad frame is no dip.
        steady = np.median([pitches[:-2], pitches[1:-1], pitches[2:]], axis=0)
        lowest = int(steady.argmin())
        down, up = steady[: lowest + 1].max() - steady[lowest], steady[-1] - steady[lowest]
        return bool(down >= _LEAST_DIP and up >= 0.7 * down)
