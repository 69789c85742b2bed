"""Gathering a person's probabilities over time, and timing how long one thing has led."""

import math

import numpy as np

from gaze_ros.core.arrays import Array

_MEMORY_S = 0.15
_LONGEST_STEP_S = 0.25
_LONGEST_BLINK_S = 0.5


class Dwell:
    """A running mean, not a product: frames share one bias, so many say no more than one."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self.names: list[str] = []
        self.probabilities: Array = np.ones(1)
        """One for each name, then one for none of them."""
        self.leader: str | None = None
        self.held = 0.0
        """How long `leader` has been above the threshold, less how long it has been below."""
        self._stamp = -math.inf

    def probability(self, name: str) -> float:
        """That of one thing; 0 if it is not there."""
        return float(self.probabilities[self.names.index(name)]) if name in self.names else 0.0

    def update(self, stamp: float, names: list[str], probabilities: Array) -> None:
        """One frame with open eyes. Time without frames counts for nothing."""
        step, self._stamp = stamp - self._stamp, stamp
        if not 0 <= step <= _LONGEST_BLINK_S:
            self.names, self.probabilities = names, probabilities
            self.leader, self.held = None, 0.0
            return
        if names is not self.names:
            earlier = dict(zip(self.names, self.probabilities.tolist(), strict=False))
            known = [earlier.get(name, 0.0) for name in names]
            self.names, self.probabilities = names, np.array([*known, max(1 - sum(known), 0)])
        step = min(step, _LONGEST_STEP_S)
        share = 1 - math.exp(-step / _MEMORY_S)
        self.probabilities = self.probabilities + share * (probabilities - self.probabilities)
        best = int(self.probabilities.argmax())
        if best < len(names) and self.probabilities[best] >= self._threshold:
            self.held = self.held + step if names[best] == self.leader else 0.0
            self.leader = names[best]
        elif (held := self.held - step) > 0:
            self.held = held
        else:
            self.leader, self.held = None, 0.0
