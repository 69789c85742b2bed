"""What the robot does as engagement starts and ends. It reads no clock."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Protocol

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import Config, setting
from gaze_ros.robots.pepper.head import Angles, angles_towards
from gaze_ros.robots.pepper.speech import plain

_WORTH_TURNING = math.radians(5)


@dataclass(frozen=True, kw_only=True)
class GreeterConfig(Config):
    """The robot's manners."""

    greeting: str = setting("Hello! Can I help you?", "Said once for each approach; may be blank.")
    farewell: str = setting("Goodbye!", "Said when that engagement ends; may be blank.")
    turn_head: bool = setting(True, "Turn the head to the visitor, if the motors are already on.")


class Body(Protocol):
    """A robot. No call waits."""

    def say(self, words: str) -> bool:
        """Speak now or never. Returns whether the robot is there to do so."""

    def attend(self, angles: Angles | None) -> None:
        """Light the eyes and, given angles, turn the head."""

    def relax(self) -> None:
        """Restore what `attend` changed."""


class Greeter:
    """Greets each visitor once, and takes leave only of those whom it greeted."""

    def __init__(self, config: GreeterConfig, body: Body) -> None:
        self._body, self._turns = body, config.turn_head
        self._greeting, self._farewell = plain(config.greeting), plain(config.farewell)
        self.served: str | None = None
        self._met: deque[str] = deque(maxlen=1000)
        self._owes_farewell = False
        self._angles: Angles | None = None

    def serve(self, visitor: str | None) -> None:
        """Who is engaged now."""
        if visitor == self.served:
            return
        if self._owes_farewell:
            self._body.say(self._farewell)
        self.served, self._angles, self._owes_farewell = visitor, None, False
        if visitor is None:
            self._body.relax()
            return
        if visitor not in self._met:
            self._met.append(visitor)
            self._owes_farewell = self._body.say(self._greeting)
        self._body.attend(None)

    def face(self, eyes: Array) -> None:
        """Where that visitor's eyes are, in the torso's frame."""
        angles = angles_towards(eyes)
        moved = self._angles is None or math.dist(angles, self._angles) > _WORTH_TURNING
        if self.served and self._turns and moved:
            self._angles = angles
            self._body.attend(angles)
