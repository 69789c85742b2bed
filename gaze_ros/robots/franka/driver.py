"""What the state machine needs of an arm, be it real or simulated."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from gaze_ros.core.arrays import Array
from gaze_ros.robots.franka.trajectory import Trajectory

PATH_TOLERANCE, GOAL_TOLERANCE, GOAL_TIME_S = 0.08, 0.03, 1.5
FINGER_SPEED, GRASP_BAND = 0.06, 0.015


class Result(Enum):
    """How a command ended."""

    DONE = "done"
    REFUSED = "refused"
    FAILED = "failed"


Done = Callable[[Result, str], None]
"""Called once, with the driver's own words."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Measured:
    """The newest state of the arm and of its hand."""

    stamp: float
    joints: Array
    speed: float
    """That of the fastest joint."""
    hand_stamp: float
    width: float
    fault: str = ""
    """A reflex or another mode in which the arm takes no commands."""


class Driver(Protocol):
    """No call waits."""

    def follow(self, trajectory: Trajectory, done: Done) -> None:
        """Move the arm, within the tolerances above."""

    def halt(self) -> None:
        """Hold the arm where it is. The hand is left alone: stopping it lets go."""

    def open_hand(self, done: Done) -> None:
        """Open fully."""

    def grasp(self, width: float, force: float, done: Done) -> None:
        """Close on something that is within GRASP_BAND of this width."""
