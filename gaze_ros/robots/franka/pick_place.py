"""The state machine of a pick. Only `order` starts a movement, and it reads no clock."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import Proposal, SceneObject
from gaze_ros.robots.franka.arm import OPEN_WIDTH
from gaze_ros.robots.franka.driver import (
    GOAL_TIME_S,
    GOAL_TOLERANCE,
    GRASP_BAND,
    Driver,
    Measured,
    Result,
)
from gaze_ros.robots.franka.planner import Plan, Planner, PlannerConfig, PlanningError
from gaze_ros.robots.franka.states import IDLE, LATCHED, STEPS

_LOADED = ("lifting", "carrying", "lowering")
_ORDER_FRESH_S, _ARM_FRESH_S, _HAND_FRESH_S = 1.0, 0.5, 1.5
_HAND_TAKES_S, _SETTLES_S, _HALT_AGAIN_S = 6.0, 1.5, 0.3
_ARRIVED, _STILL = 0.01, 0.05
_EMPTY, _OPEN = 0.003, OPEN_WIDTH - 0.004
# Moving keeps a little less from heads than planning did, so that a swaying head stops nothing.
_HEAD_SWAY = 0.03


@dataclass(frozen=True, kw_only=True)
class PickPlaceConfig(PlannerConfig):
    """How picks are carried out."""

    motion: bool = setting(False, "Move the arm. Without this, picks are only planned and shown.")
    grasp_force: float = setting(30.0, "In newtons.", within=(20.0, 70.0))


@dataclass
class _Step:
    deadline: float
    result: tuple[Result, str] | None = None
    ended: float | None = None


class PickPlace:
    """`state` is idle, one of STEPS, or one of LATCHED until `reset`."""

    def __init__(self, config: PickPlaceConfig, driver: Driver, now: float) -> None:
        self.config, self.planner, self._driver = config, Planner(config), driver
        self.state, self.detail = IDLE, ""
        self.plan: Plan | None = None
        self.moved: deque[SceneObject] = deque(maxlen=100)
        """Objects as they were put down, for the caller to take."""
        self._now = self._not_before = self._latched_at = now
        self._measured: Measured | None = None
        self._eyes: Array = np.zeros((0, 3))
        self._used: deque[str] = deque(maxlen=10_000)
        self._ahead: list[str] = []
        self._step = _Step(0)
        self._halted_at: float | None = None

    @property
    def holding(self) -> bool:
        """Whether the fingers are neither open nor shut. Measured, so it outlives restarts."""
        return self._measured is not None and _EMPTY < self._measured.width < _OPEN

    @property
    def halting(self) -> bool:
        """Whether a halted arm has yet to be seen at rest."""
        return self._halted_at is not None

    @property
    def runs_on(self) -> bool:
        """Whether that is overdue."""
        return self.halting and self._now - self._latched_at > _SETTLES_S

    def tick(self, now: float, measured: Measured | None, eyes: Array) -> None:
        """Call this often. `eyes` is that of everyone in view, (n, 3)."""
        self._now, self._measured, self._eyes = now, measured, eyes
        self._not_before = min(self._not_before, now)  # The clock may have been set back.
        if self.state in LATCHED:
            self._keep_halting()
            # A reflex's aborted or refused goal can arrive before the state that names it.
            if self.state in ("motion_failed", "goal_refused") and measured and measured.fault:
                self.state, self.detail = "reflex", measured.fault
        elif self.config.motion and measured and measured.fault:
            self._latch("reflex", measured.fault)
        elif self.state != IDLE:
            if problem := self.staleness():
                self._latch("stale_state", problem)
            else:
                self._supervise()

    def preview(self, proposal: Proposal, things: Sequence[SceneObject]) -> Plan:
        """Plan a pick, and move nothing."""
        if proposal.spot is None:
            raise InputError("the pick has no place spot: add one to the scene")
        known = self._measured is not None and not self.staleness()
        start = self._measured.joints if self._measured and known else self.planner.arm.home
        eyes = np.vstack([proposal.eyes, self._eyes])
        return self.planner.plan(start, proposal.item, proposal.spot.centre, things, eyes)

    def order(self, order: Proposal, things: Sequence[SceneObject]) -> None:
        """Start a confirmed pick. One that cannot start now is refused, and never kept."""
        repeated = order.id in self._used
        self._used.append(order.id)
        if repeated or not order.id:
            raise InputError("a confirmation came twice, or with no id: confirm a new proposal")
        if abs(self._now - order.stamp) > _ORDER_FRESH_S or order.stamp < self._not_before:
            raise InputError("a confirmation was stale: if it was live, check the machines' clocks")
        if self.state != IDLE:
            raise InputError(f"a confirmation came in the state `{self.state}`: confirm when idle")
        if not things:
            raise InputError("no scene is known, so no obstacle is: check `scene/objects`")
        if self.config.motion and (problem := self.staleness()):
            return self._latch("stale_state", problem)
        if self.config.motion and self._measured and self._measured.speed > _STILL:
            raise InputError("a confirmation came while something else moves the arm: stop that")
        if self.config.motion and self.holding:
            raise InputError("the hand may hold something: take it, and call pick_place/release")
        try:
            self.plan = self.preview(order, things)
        except PlanningError as error:
            return self._latch(error.state, f"cannot pick {order.item.name}: {error}")
        if not self.config.motion:
            self.detail = f"dry run: planned {order.item.name}; set `motion` to move the arm"
            return None
        self._ahead = [step for step in STEPS if step != "rising" or step in self.plan.moves]
        self.detail = order.item.name
        return self._begin_next()

    def stop(self) -> None:
        """Halt, keep hold, and stay so until `reset`."""
        if self.state not in LATCHED:
            self._latch("stopped", "a stop was asked for")
        elif self.config.motion:
            self._driver.halt()

    def reset(self) -> None:
        """Return to idle, without moving."""
        if self.state in STEPS:
            raise InputError("a pick is under way: stop it first")
        if self.config.motion and self._measured and self._measured.fault:
            raise InputError(f"{self._measured.fault}: recover the arm first, see docs/picking.md")
        if self.halting and not self.staleness():
            raise InputError("the arm has not come to rest: wait, or use the hardware stop")
        self.state, self.detail, self.plan, self._not_before = IDLE, "", None, self._now
        self._halted_at = None

    def release(self) -> None:
        """Open the hand where it is."""
        if self.state != IDLE or not self.config.motion:
            raise InputError("the hand opens only when idle, with `motion` on: reset first")
        if problem := self.staleness():
            raise InputError(problem)
        self.plan, self._ahead, self.detail = None, ["opening"], ""
        self._begin_next()

    def staleness(self) -> str:
        """Why the measured state cannot be trusted, or ""."""
        measured, remedy = self._measured, "check its driver, and that the machines' clocks agree"
        if measured is None or not abs(self._now - measured.stamp) <= _ARM_FRESH_S:
            return f"the arm's joint states are absent or stale: {remedy}"
        if not abs(self._now - measured.hand_stamp) <= _HAND_FRESH_S:
            return f"the hand's joint states are absent or stale: {remedy}"
        return ""

    def _latch(self, state: str, detail: str) -> None:
        moving = self.state in STEPS
        self.state, self.detail, self._ahead = state, detail, []
        if self.config.motion and (moving or state == "stopped"):
            self._halted_at = self._latched_at = self._now
            self._driver.halt()

    def _keep_halting(self) -> None:
        """A cancellation can be lost, or overtake its goal."""
        if self._halted_at is None or abs(self._now - self._halted_at) < _HALT_AGAIN_S:
            return
        if self._measured and not self.staleness() and self._measured.speed < _STILL:
            self._halted_at = None
        else:
            self._halted_at = self._now
        self._driver.halt()

    def _begin_next(self) -> None:
        if not self._ahead:
            self.detail = f"placed {self.plan.placed.name}" if self.plan else ""
            self.state, self.plan, self._not_before = IDLE, None, self._now
            return
        self.state = self._ahead.pop(0)
        move = self.plan.moves.get(self.state) if self.plan else None
        takes = move.duration + GOAL_TIME_S + 1 if move else _HAND_TAKES_S
        self._step = step = _Step(self._now + takes)

        def done(result: Result, words: str) -> None:
            step.result = result, words  # A late answer reaches only its own step.

        assert self._measured
        if move and np.abs(move.positions[0] - self._measured.joints).max() > 2 * GOAL_TOLERANCE:
            self._latch("motion_failed", "the arm is not where its plan left it")
        elif move:
            self._driver.follow(move, done)
        elif self.plan and self.state == "grasping":
            self._driver.grasp(self.plan.width, self.config.grasp_force, done)
        else:
            self._driver.open_hand(done)

    def _supervise(self) -> None:
        measured, step = self._measured, self._step
        assert measured
        moves = bool(self.plan and self.state in self.plan.moves)
        gap = self.planner.clearance.gap_to_heads(measured.joints[None], self._eyes)
        if self.plan and gap < self.config.head_margin - _HEAD_SWAY:
            return self._latch("person_too_close", "someone's head came near the arm")
        if self.state in _LOADED and not self._grips():
            return self._latch("dropped", "the object has left the hand")
        if step.result is None:
            if self._now > step.deadline:
                self._fail(moves, f"no answer came while {self.state}")
            return None
        result, words = step.result
        if result is Result.REFUSED:
            return self._latch("goal_refused", f"a goal was refused while {self.state}: {words}")
        if result is Result.FAILED:
            return self._fail(moves, f"{self.state} failed: {words}")
        step.ended = self._now if step.ended is None else step.ended
        if (measured.stamp if moves else measured.hand_stamp) >= step.ended and self._verified():
            if self.plan and self.state == "releasing":
                self.moved.append(self.plan.placed)
            self._begin_next()
        elif self._now > step.ended + _SETTLES_S:
            self._fail(moves, f"{self.state} was reported done, but measures otherwise")
        return None

    def _fail(self, moves: bool, detail: str) -> None:
        hand = "empty_grasp" if self.state == "grasping" else "hand_failed"
        self._latch("motion_failed" if moves else hand, detail)

    def _grips(self) -> bool:
        assert self._measured and self.plan
        width = self._measured.width
        return width > _EMPTY and abs(width - self.plan.width) <= GRASP_BAND

    def _verified(self) -> bool:
        """Whether the measured state shows what the driver reported."""
        assert self._measured
        if self.plan is None or self.state not in self.plan.moves:
            return self._grips() if self.state == "grasping" else self._measured.width >= _OPEN
        joints, goal = self._measured.joints, self.plan.moves[self.state].positions[-1]
        here, there = (self.planner.kinematics.tcp(q)[:3, 3] for q in (joints, goal))
        near = np.abs(joints - goal).max() <= GOAL_TOLERANCE and math.dist(here, there) <= _ARRIVED
        return bool(near and self._measured.speed < _STILL)
