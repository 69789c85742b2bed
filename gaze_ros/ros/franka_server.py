"""The simulated arm behind franka_ros2's names."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import FrankaRobotState
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from gaze_ros.core.headers import seconds
from gaze_ros.robots.franka.arm import JOINTS
from gaze_ros.robots.franka.driver import Done, Result
from gaze_ros.robots.franka.trajectory import Trajectory
from gaze_ros.ros.franka import JOINT_STATES, ROBOT_STATE
from gaze_ros.ros.running import now
from gaze_ros.ros.services import offer
from gaze_ros.sim.cell.controller import GOAL_VIOLATED, PATH_VIOLATED, Tolerances
from gaze_ros.sim.cell.franka import SimulatedFranka

_Follow = FollowJointTrajectory.Result
_CODES = {
    PATH_VIOLATED: _Follow.PATH_TOLERANCE_VIOLATED,
    GOAL_VIOLATED: _Follow.GOAL_TOLERANCE_VIOLATED,
}
_FINGERS = ["fr3_finger_joint1", "fr3_finger_joint2"]


class FrankaServer:
    """Serves the three actions, the hand's stop and the three state topics."""

    def __init__(self, node: Node, franka: SimulatedFranka) -> None:
        self._node, self._franka, arm = node, franka, franka.arm
        self.active = True
        """An inactive controller refuses every goal."""
        self._running: dict[bytes, tuple[Any, Callable[[], None]]] = {}
        self._arm_states = node.create_publisher(JointState, JOINT_STATES, 1)
        self._hand_states = node.create_publisher(JointState, f"{arm.gripper}/joint_states", 1)
        self._robot_states = node.create_publisher(FrankaRobotState, ROBOT_STATE, 1)
        self._robot_state = FrankaRobotState()
        for kind, name, execute, judge in (
            (
                FollowJointTrajectory,
                f"{arm.controller}/follow_joint_trajectory",
                self._follow,
                self._judge,
            ),
            (Move, f"{arm.gripper}/move", self._move, lambda _: GoalResponse.ACCEPT),
            (Grasp, f"{arm.gripper}/grasp", self._grasp, lambda _: GoalResponse.ACCEPT),
        ):
            ActionServer(
                node,
                kind,
                name,
                execute,
                goal_callback=judge,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                callback_group=ReentrantCallbackGroup(),
            )
        offer(node, f"{arm.gripper}/stop", franka.stop_hand)

    def serve_cancellations(self) -> None:
        """Call this before each step."""
        for handle, cancel in list(self._running.values()):
            if handle.is_cancel_requested:
                cancel()

    def publish(self, header: Header) -> None:
        """The state now."""
        franka, state = self._franka, self._robot_state
        names, velocities = list(franka.arm.joints), franka.data.qvel[:JOINTS].tolist()
        self._arm_states.publish(
            JointState(
                header=header, name=names, position=franka.joints.tolist(), velocity=velocities
            )
        )
        self._hand_states.publish(
            JointState(header=header, name=_FINGERS, position=[franka.width / 2] * 2)
        )
        state.header, state.current_errors.joint_reflex = header, franka.reflex
        state.robot_mode = state.ROBOT_MODE_REFLEX if franka.reflex else state.ROBOT_MODE_MOVE
        self._robot_states.publish(state)

    def _judge(self, goal: Any) -> GoalResponse:
        message, points = goal.trajectory, goal.trajectory.points
        if not self.active:
            why = "the controller is inactive"
        elif sorted(message.joint_names) != sorted(self._franka.arm.joints):
            why = "its joints are not the controller's"
        elif any(
            len(p.positions) != JOINTS or len(p.velocities) not in (0, JOINTS) for p in points
        ):
            why = "a point lacks a joint"
        elif not (why := self._franka.refusal(trajectory := self._trajectory(message))):
            start = seconds(message.header)
            why = (
                "it ends in the past"
                if start and start + trajectory.duration < now(self._node)
                else ""
            )
        if why:
            self._node.get_logger().error(f"a trajectory was refused: {why}")
        return GoalResponse.REJECT if why else GoalResponse.ACCEPT

    def _trajectory(self, message: Any) -> Trajectory:
        order = [message.joint_names.index(joint) for joint in self._franka.arm.joints]
        times = [Duration.from_msg(p.time_from_start).nanoseconds / 1e9 for p in message.points]
        rows = [[p.positions, p.velocities or [0.0] * JOINTS] for p in message.points]
        table = np.array(rows).reshape(-1, 2, JOINTS)[..., order]
        return Trajectory(np.array(times), table[:, 0], table[:, 1])

    async def _follow(self, handle: Any) -> Any:
        goal, joints = handle.request, self._franka.arm.joints
        path, end = (
            np.array([{t.name: t.position for t in given}.get(joint, 0.0) for joint in joints])
            for given in (goal.path_tolerance, goal.goal_tolerance)
        )
        within = Tolerances(
            path, end, Duration.from_msg(goal.goal_time_tolerance).nanoseconds / 1e9
        )
        start = partial(self._franka.follow, self._trajectory(goal.trajectory), within=within)
        good, words = await self._run(handle, start, self._franka.halt)
        code = _Follow.SUCCESSFUL if good else _CODES.get(words, _Follow.INVALID_GOAL)
        return _Follow(error_code=code, error_string=words)

    async def _move(self, handle: Any) -> Any:
        start = partial(self._franka.move_fingers, handle.request.width, handle.request.speed)
        good, words = await self._run(handle, start, self._franka.stop_hand)
        return Move.Result(success=good, error=words)

    async def _grasp(self, handle: Any) -> Any:
        goal = handle.request
        band = goal.epsilon.inner, goal.epsilon.outer
        start = partial(self._franka.grasp, goal.width, goal.force, band=band, speed=goal.speed)
        good, words = await self._run(handle, start, self._franka.stop_hand)
        return Grasp.Result(success=good, error=words)

    async def _run(
        self, handle: Any, start: Callable[[Done], None], cancel: Callable[[], None]
    ) -> tuple[bool, str]:
        ended, key = Future(executor=self._node.executor), bytes(handle.goal_id.uuid)

        def done(result: Result, words: str) -> None:
            del self._running[key]
            ended.set_result((result is Result.DONE, words))

        self._running[key] = handle, cancel
        start(done)
        good, words = await ended
        (
            handle.canceled
            if handle.is_cancel_requested
            else handle.succeed
            if good
            else handle.abort
        )()
        return good, words
