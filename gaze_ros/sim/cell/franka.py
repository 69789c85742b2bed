"""The simulated arm and hand, with the manners of franka_ros2."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.transforms import rigid
from gaze_ros.robots.franka import driver
from gaze_ros.robots.franka.arm import JOINTS, OPEN_WIDTH, Arm
from gaze_ros.robots.franka.driver import Done, Measured, Result
from gaze_ros.robots.franka.trajectory import Trajectory
from gaze_ros.sim.cell.controller import CANCELLED, Controller, Tolerances, refusal
from gaze_ros.sim.cell.model import DAMPING, STIFFNESS, mujoco

STEP_S = 0.01
_REFLEX_TORQUES = np.array([40.0, 40, 36, 36, 11, 11, 10])
_LEAST_FORCE = 30.0
_SQUEEZE, _STALLED = 0.04, 0.002


@dataclass(frozen=True)
class _HandGoal:
    width: float
    speed: float
    done: Done
    band: tuple[float, float] | None = None
    """A grasp's accepted widths."""


class SimulatedFranka:
    """Contact physics, and a `Driver`."""

    def __init__(self, model: Any) -> None:
        self.model, self.data, self.arm = model, mujoco.MjData(model), Arm.load("fr3")
        self.data.qpos[: JOINTS + 2] = *self.arm.home, OPEN_WIDTH / 2, OPEN_WIDTH / 2
        self.reflex = False
        """Set by a hard contact. The controller is inactive until it is cleared."""
        self._controller = Controller(self.arm.home)
        self._hand_goal: _HandGoal | None = None
        self._wanted_width, self._grasping = OPEN_WIDTH, False
        mujoco.mj_forward(model, self.data)

    @property
    def joints(self) -> Array:
        """Their positions."""
        return np.array(self.data.qpos[:JOINTS])

    @property
    def width(self) -> float:
        """Between the fingers."""
        return float(self.data.qpos[JOINTS] + self.data.qpos[JOINTS + 1])

    def measured(self) -> Measured:
        """The state now, stamped with simulated time."""
        return Measured(
            stamp=self.data.time,
            joints=self.joints,
            speed=float(np.abs(self.data.qvel[:JOINTS]).max()),
            hand_stamp=self.data.time,
            width=self.width,
            fault="the arm is in a reflex" if self.reflex else "",
        )

    def pose_of(self, name: str) -> Array:
        """Where one of the scene's things truly is."""
        body = self.data.body(f"thing {name}")
        return rigid(body.xmat.reshape(3, 3), body.xpos)

    def put(self, name: str, position: Array) -> None:
        """Move an object and stand it as it began, as a person's hand might."""
        joint = self.model.body(f"thing {name}").jntadr[0]
        start, state = self.model.joint(joint).qposadr[0], self.data.joint(joint)
        state.qpos[:], state.qvel[:] = [*position, *self.model.qpos0[start + 3 : start + 7]], 0

    def step(self) -> None:
        """Advance by STEP_S."""
        joints = self.joints
        self.reflex |= bool((np.abs(self.data.qfrc_constraint[:JOINTS]) > _REFLEX_TORQUES).any())
        if self.reflex:
            self._controller.abort("the controller was deactivated", joints)
        position, velocity = self._controller.update(STEP_S, joints)
        # A servo of stiffness k and damping d follows a velocity v if its target leads by d v / k.
        self.data.ctrl[:JOINTS] = position + DAMPING / STIFFNESS * velocity
        self._drive_hand()
        self.data.ctrl[JOINTS] = self._wanted_width / 2
        mujoco.mj_step(self.model, self.data, round(STEP_S / self.model.opt.timestep))

    def refusal(self, trajectory: Trajectory) -> str:
        """Why a trajectory would not be followed, or ""."""
        return "the controller is inactive" if self.reflex else refusal(trajectory)

    def follow(self, trajectory: Trajectory, done: Done, within: Tolerances | None = None) -> None:
        """Move the arm."""
        usual = Tolerances(driver.PATH_TOLERANCE, driver.GOAL_TOLERANCE, driver.GOAL_TIME_S)
        if why := self.refusal(trajectory):
            done(Result.REFUSED, why)
        else:
            self._controller.follow(trajectory, within or usual, done, self.joints)

    def halt(self) -> None:
        """Cancel the arm's goal."""
        self._controller.abort(CANCELLED, self.joints)

    def open_hand(self, done: Done) -> None:
        """Open fully."""
        self.move_fingers(OPEN_WIDTH, driver.FINGER_SPEED, done)

    def move_fingers(self, width: float, speed: float, done: Done) -> None:
        """Go to a width."""
        if not (0 <= width <= OPEN_WIDTH and speed > 0):
            done(Result.FAILED, "the width or speed is out of range")
        else:
            self._start_hand(_HandGoal(width, speed, done), _LEAST_FORCE)

    def grasp(
        self,
        width: float,
        force: float,
        done: Done,
        band: tuple[float, float] = (driver.GRASP_BAND, driver.GRASP_BAND),
        speed: float = driver.FINGER_SPEED,
    ) -> None:
        """Close until something is in the way. `band` is how much less or more it may measure."""
        if self._grasping or not speed > 0:
            done(Result.FAILED, "the hand already holds something, or the speed is not positive")
        else:
            goal = _HandGoal(-_SQUEEZE, speed, done, (width - band[0], width + band[1]))
            self._start_hand(goal, max(force, _LEAST_FORCE))

    def stop_hand(self) -> None:
        """As on the real hand, this lets go of whatever is held."""
        self._end_hand(Result.FAILED, CANCELLED)
        self._wanted_width, self._grasping = self.width + 0.002 * self._grasping, False

    def _start_hand(self, goal: _HandGoal, force: float) -> None:
        self._end_hand(Result.FAILED, "replaced by a new goal")
        self._hand_goal, self._wanted_width, self._grasping = goal, self.width, False
        self.model.actuator_forcerange[JOINTS] = -2 * force, 2 * force  # Shared by two fingers.

    def _drive_hand(self) -> None:
        if (goal := self._hand_goal) is None:
            return
        most = goal.speed * STEP_S
        self._wanted_width += min(max(goal.width - self._wanted_width, -most), most)
        arrived = abs(self._wanted_width - goal.width) < 1e-9
        pressing = abs(self._wanted_width - self.width) > _SQUEEZE / 2
        if not (arrived or pressing) or abs(self.data.qvel[JOINTS]) > _STALLED:
            return
        low, high = goal.band or (goal.width - 0.002, goal.width + 0.002)
        if low < self.width < high:
            self._grasping = goal.band is not None
            self._end_hand(Result.DONE, "")
        else:
            self._wanted_width = self.width
            self._end_hand(Result.FAILED, f"the fingers stopped {1000 * self.width:.0f} mm apart")

    def _end_hand(self, result: Result, why: str) -> None:
        goal, self._hand_goal = self._hand_goal, None
        if goal:
            goal.done(result, why)
