"""What ros2_control's joint trajectory controller does with a goal, and which it refuses."""

from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.robots.franka.driver import Done, Result
from gaze_ros.robots.franka.trajectory import Trajectory

PATH_VIOLATED, GOAL_VIOLATED = "path tolerance violated", "goal tolerance violated"
CANCELLED, PREEMPTED = "cancelled", "replaced by a new goal"


@dataclass(frozen=True)
class Tolerances:
    """For each joint or for all. As in the real controller, 0 checks nothing and waits for ever."""

    path: Array | float = 0.0
    goal: Array | float = 0.0
    goal_time: float = 0.0


def refusal(trajectory: Trajectory) -> str:
    """Why the real controller would not take this, or ""."""
    if not len(trajectory.times):
        return "the trajectory is empty"
    if (np.diff(trajectory.times) <= 0).any():
        return "the times do not strictly rise"
    if np.abs(trajectory.velocities[-1]).max() > 1e-7:
        return "the last point's velocity is not zero"
    return ""


class Controller:
    """Holds a position, or follows one goal."""

    def __init__(self, joints: Array) -> None:
        self._held = joints.copy()
        self._goal: tuple[Trajectory, Tolerances, Done] | None = None
        self._elapsed = 0.0

    def follow(self, trajectory: Trajectory, tolerances: Tolerances, done: Done, at: Array) -> None:
        """Replace any goal. `at` is the joints' position now."""
        self.abort(PREEMPTED, at)
        if trajectory.times[0] > 0:
            trajectory = Trajectory(
                np.append(0, trajectory.times),
                np.vstack([self._held, trajectory.positions]),
                np.vstack([np.zeros_like(at), trajectory.velocities]),
            )
        self._goal, self._elapsed = (trajectory, tolerances, done), 0.0

    def abort(self, why: str, at: Array) -> None:
        """End any goal, and hold the joints at `at`."""
        self._end(Result.FAILED, why, at)

    def update(self, seconds: float, at: Array) -> tuple[Array, Array]:
        """The positions and velocities that are wanted next."""
        if self._goal:
            trajectory, tolerances, _ = self._goal
            self._elapsed += seconds
            position, velocity = _sample(trajectory, self._elapsed)
            late = self._elapsed - trajectory.duration
            allowed = tolerances.path if late < 0 else tolerances.goal
            outside = ((np.abs(position - at) > allowed) & (np.asarray(allowed) > 0)).any()
            if late < 0 and outside:
                self.abort(PATH_VIOLATED, at)
            elif late >= 0 and not outside:
                self._end(Result.DONE, "", position)
            elif 0 < tolerances.goal_time < late:
                self.abort(GOAL_VIOLATED, at)
            else:
                return position, velocity
        return self._held, np.zeros_like(at)

    def _end(self, result: Result, why: str, hold: Array) -> None:
        if self._goal:
            done, self._goal, self._held = self._goal[2], None, hold.copy()
            done(result, why)


def _sample(trajectory: Trajectory, time: float) -> tuple[Array, Array]:
    """Cubic Hermite interpolation."""
    if time >= trajectory.duration:
        return trajectory.positions[-1], trajectory.velocities[-1]
    k = int(np.searchsorted(trajectory.times, time, side="right")) - 1
    span = trajectory.times[k + 1] - trajectory.times[k]
    (p0, p1), (v0, v1) = trajectory.positions[k : k + 2], trajectory.velocities[k : k + 2]
    mean, t = (p1 - p0) / span, (time - trajectory.times[k]) / span
    second, third = 3 * mean - 2 * v0 - v1, v0 + v1 - 2 * mean
    return p0 + span * t * (v0 + t * (second + t * third)), v0 + t * (2 * second + 3 * t * third)
