"""A person at a table who reaches, inspects, carries, hands over and idles.

Movements have minimum jerk (Flash and Hogan, 1985). The eyes reach each goal about half a second
before the hand sets out for it, and move on about when it arrives (Land and Hayhoe, 2001).
"""

import math
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.transforms import about_z
from gaze_ros.xr.motion import RATE_HZ

# How often each is chosen: idling, inspecting, using on another object, carrying, handing over.
ACTIVITIES = {
    "work": (0.12, 0.65, 0.1, 0.1, 0.03),
    "decoration": (0.12, 0.35, 0.05, 0.4, 0.08),
    "meal": (0.07, 0.4, 0.35, 0.15, 0.03),
}
BODY, HEADING, HANDS, GRIPS, OBJECTS = 0, 1, 2, 4, 5
"""Rows of a state. HEADING's and GRIPS' first numbers are the body's yaw and the fingers' curls."""

_OPEN, _RELAXED, _CLOSED = 0.12, 0.3, 0.55
_LEAN_BEYOND = 0.35


@dataclass(frozen=True)
class Look:
    """From a frame on, the eyes rest near a row of the state, or on a fixed point."""

    frame: int
    target: int | Array


class Activity:
    """`states` (frames, rows, 3) and `looks`, for a person who starts at the origin, facing x."""

    def __init__(self, rng: np.random.Generator, kind: str, seconds: float) -> None:
        self._rng, self._walks = rng, kind == "decoration" or rng.random() < 0.55
        self._table = -rng.uniform(0.55, 0.95) if self._walks else -rng.uniform(0.35, 0.6)
        self._pace, self._stand = rng.uniform(0.8, 1.5), np.zeros(3)
        self._state = np.zeros((OBJECTS + rng.integers(1, 7), 3))
        self._state[OBJECTS:] = [self._spot() for _ in self._state[OBJECTS:]]
        self._state[HANDS : HANDS + 2] = self._resting(0), self._resting(1)
        self._parts: list[Array] = []
        self._frame, self.looks = 0, [Look(0, OBJECTS)]
        acts = self._idle, self._inspect, self._use, self._carry, self._hand_over
        while self._frame < seconds * RATE_HZ:
            acts[rng.choice(len(acts), p=ACTIVITIES[kind])]()
        self.states = np.concatenate(self._parts)[: round(seconds * RATE_HZ)]

    def _idle(self) -> None:
        for _ in range(self._rng.integers(1, 4)):
            self._look_around()
            self._move(self._rng.uniform(0.4, 1.4), {})

    def _inspect(self) -> None:
        rng, (hand, item) = self._rng, self._reach()
        for _ in range(rng.integers(2, 8)):
            distance, pitch = rng.uniform(0.3, 0.65), math.radians(rng.uniform(35, 75))
            place = self._before(distance * math.cos(pitch), rng.normal(0, 0.09))
            place[2] = max(-distance * math.sin(pitch), self._table + 0.1)
            goals = {item: place, HANDS + hand: place + self._grip(hand)}
            if both := rng.random() < 0.6:
                goals[HANDS + 1 - hand] = place + self._grip(1 - hand)
            self._look(item if rng.random() < 0.92 else HANDS + int(rng.integers(2)), lead=0.1)
            self._move(rng.uniform(0.5, 1.3), goals)
            hand = 1 - hand if both and rng.random() < 0.3 else hand
        self._place(hand, item)

    def _use(self) -> None:
        rng, (hand, item) = self._rng, self._reach()
        other = self._any_object()
        self._look(other)
        for _ in range(rng.integers(2, 6)):
            place = self._state[other] + (0, 0, 0.12) + rng.normal(0, 0.035, 3)
            goals = {item: place, HANDS + hand: place + self._grip(hand)}
            if other != item and rng.random() < 0.4:
                goals[HANDS + 1 - hand] = self._state[other] + self._grip(1 - hand)
            self._move(rng.uniform(0.5, 1.2), goals, towards=place)
            self._look(other if rng.random() < 0.6 else item, lead=0)
        self._place(hand, item)

    def _carry(self) -> None:
        rng, (hand, item) = self._rng, self._reach()
        if self._walks:
            self._state[HEADING, 1] = self._state[HEADING, 0] + rng.normal(0, 0.6)
            self._stand = self._stand + about_z(self._state[HEADING, 1]) @ rng.normal(
                (0.2, 0, 0), (0.3, 0.2, 0)
            )
            place = self._before(0.35, 0) + (0, 0, self._table + 0.2)
            self._look(self._spot() if rng.random() < 0.6 else item)
            self._move(rng.uniform(1, 2), {item: place, HANDS + hand: place + self._grip(hand)})
        self._place(hand, item)

    def _hand_over(self) -> None:
        rng, (hand, item) = self._rng, self._reach()
        aside = rng.normal(0, 0.4)
        face = self._before(rng.uniform(0.9, 1.4), aside) + (0, 0, rng.normal(0, 0.15))
        place = self._before(0.55, aside / 2) + (0, 0, self._table + 0.25)
        self._look(face)
        self._move(rng.uniform(0.9, 1.4), {item: place, HANDS + hand: place + self._grip(hand)})
        self._look(item, lead=0.5)
        self._move(0.5, {HANDS + hand: self._state[HANDS + hand]})
        self._look(face if rng.random() < 0.5 else item, lead=0)
        self._move(rng.uniform(1, 1.6), {item: self._spot()})

    def _reach(self) -> tuple[int, int]:
        item = self._any_object()
        place = self._state[item]
        if math.hypot(*(place - self._stand)[:2]) > 0.8:
            self._stand = (place + (self._stand - place) * 0.45 / math.dist(place, self._stand)) * (
                1,
                1,
                0,
            )
            self._state[HEADING, 1] = math.atan2(*(place - self._stand)[1::-1])
        aside = ((place - self._stand) @ about_z(self._state[HEADING, 1]))[1]
        hand = int(aside < self._rng.normal(0.05, 0.15))
        self._look(item)
        self._move(self._rng.uniform(0.7, 1.3), {HANDS + hand: place + self._grip(hand)}, place)
        return hand, item

    def _place(self, hand: int, item: int) -> None:
        spot = self._spot()
        self._look(spot if self._rng.random() < 0.6 else item, lead=0.1)
        goals = {item: spot, HANDS + hand: spot + self._grip(hand)}
        self._move(self._rng.uniform(0.8, 1.4), goals, towards=spot)
        self._move(self._rng.uniform(0.1, 0.5), goals, towards=spot)

    def _look(self, target: int | Array, lead: float = 0.35) -> None:
        """Now and then a glance elsewhere comes first."""
        rng = self._rng
        frame = self._frame - round(lead * rng.uniform(0.3, 1.7) * RATE_HZ)
        self.looks.append(Look(frame, target))
        if rng.random() < 0.08:
            start = frame + int(rng.integers(5, 25))
            glance = self._any_object() if rng.random() < 0.6 else self._anywhere()
            self.looks += [Look(start, glance), Look(start + int(rng.integers(7, 18)), target)]

    def _look_around(self) -> None:
        self._look(self._any_object() if self._rng.random() < 0.45 else self._anywhere(), lead=0)

    def _move(self, seconds: float, goals: dict[int, Array], towards: Array | None = None) -> None:
        """A hand with no goal rests. The body leans `towards` what is far."""
        rng, end = self._rng, self._state.copy()
        end[HEADING, 0], end[BODY] = end[HEADING, 1], self._stand + rng.normal(0, 0.015, 3)
        if towards is not None:
            offset = (towards - self._stand) * (1, 1, 0)
            share = max(1 - _LEAN_BEYOND / math.hypot(*offset, 1e-6), 0) * rng.uniform(0.5, 1.1)
            end[BODY] += share * (offset - (0, 0, 0.5 * math.hypot(*offset)))
        for hand in (0, 1):
            busy = HANDS + hand in goals
            end[GRIPS, hand] = rng.uniform(_OPEN, _CLOSED) if busy else _RELAXED
            if not busy and (rng.random() < 0.7 or self._walks):
                end[HANDS + hand] = self._resting(hand)
        for row, place in goals.items():
            end[row] = place
        frames = max(round(seconds * self._pace * RATE_HZ), 2)
        t = np.arange(1, frames + 1)[:, None, None] / frames
        path = self._state + (end - self._state) * t**3 * (10 - 15 * t + 6 * t * t)
        arcs = 0.15 * np.hypot(*(end - self._state)[:, :2].T)
        arcs[[BODY, HEADING, GRIPS]] = 0
        path[..., 2] += arcs * np.sin(math.pi * t[..., 0]) ** 2
        self._parts.append(path)
        self._state, self._frame = end, self._frame + frames

    def _before(self, ahead: float, left: float) -> Array:
        return self._stand + about_z(self._state[HEADING, 1]) @ (ahead, left, 0)

    def _spot(self) -> Array:
        distance, bearing = self._rng.uniform(0.22, 0.65), self._rng.uniform(-1, 1)
        place = self._before(distance * math.cos(bearing), distance * math.sin(bearing))
        return place + (0, 0, self._table + self._rng.uniform(0.02, 0.1))

    def _anywhere(self) -> Array:
        if self._rng.random() < 0.6:
            return self._spot()
        return self._before(2, self._rng.normal(0, 1.2)) + (0, 0, self._rng.normal(-0.6, 0.6))

    def _any_object(self) -> int:
        return int(self._rng.integers(OBJECTS, len(self._state)))

    def _resting(self, hand: int) -> Array:
        ahead, aside, rise = self._rng.uniform((0.0, 0.12, -0.1), (0.3, 0.3, 0.12))
        return self._before(ahead, aside * (1 - 2 * hand)) + (0, 0, self._table + rise)

    def _grip(self, hand: int) -> Array:
        """From an object's centre to that of a hand that holds it."""
        back, aside, rise = self._rng.normal((0.04, 0.09, 0), (0.04, 0.035, 0.05))
        return about_z(self._state[HEADING, 1]) @ (-back, aside * (1 - 2 * hand), rise)
