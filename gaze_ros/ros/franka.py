"""franka_ros2's actions and topics, as a `Driver`."""

import math
from functools import partial
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance
from franka_msgs.action import Grasp, Move
from franka_msgs.msg import FrankaRobotState, GraspEpsilon
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectoryPoint

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import seconds
from gaze_ros.robots.franka import driver
from gaze_ros.robots.franka.arm import OPEN_WIDTH, Arm
from gaze_ros.robots.franka.driver import Done, Measured, Result
from gaze_ros.robots.franka.trajectory import Trajectory

JOINT_STATES = "franka/joint_states"
ROBOT_STATE = "franka_robot_state_broadcaster/robot_state"
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# A goal that a broken network has held up must not arrive once it is mended.
_FRESH_GOALS = QoSProfile(depth=10, lifespan=Duration(seconds=1))
_FAULTS = {
    FrankaRobotState.ROBOT_MODE_GUIDING: "the arm is being guided by hand",
    FrankaRobotState.ROBOT_MODE_REFLEX: "the arm is in a reflex",
    FrankaRobotState.ROBOT_MODE_USER_STOPPED: "the arm's hardware stop is pressed",
    FrankaRobotState.ROBOT_MODE_AUTOMATIC_ERROR_RECOVERY: "the arm is recovering",
}


def joints_of(message: JointState, arm: Arm) -> tuple[Array, Array]:
    """The arm's positions and velocities, in its own order."""
    names = list(message.name)
    if not set(arm.joints) <= set(names) or len(message.position) != len(names):
        raise InputError(f"the joint states lack {arm.joints[0]} or its fellows: check `arm`")
    order = [names.index(joint) for joint in arm.joints]
    velocities = message.velocity if len(message.velocity) == len(names) else np.zeros(len(names))
    state = np.array([message.position, velocities])[:, order]
    if not np.isfinite(state).all():
        raise InputError("the joint states hold NaN: check the arm's driver")
    return state[0], state[1]


class FrankaState:
    """Its topics come at 1 kHz, so they are read on request, and not as they arrive."""

    def __init__(self, parent: Node, arm: Arm) -> None:
        self._arm, self.problem = arm, ""
        self._newest: dict[str, Any] = {}
        self._node = Node(
            "arm_state",
            context=parent.context,
            namespace=parent.get_namespace(),
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=parent.context)
        self._executor.add_node(self._node)
        self._topics = {
            "arm": (JointState, JOINT_STATES),
            "hand": (JointState, f"{arm.gripper}/joint_states"),
            "robot": (FrankaRobotState, ROBOT_STATE),
        }
        for key, (kind, topic) in self._topics.items():
            self._node.create_subscription(
                kind, topic, partial(self._newest.__setitem__, key), NEWEST
            )

    def read(self) -> Measured | None:
        """None until the arm and the hand have both been heard."""
        for _ in range(len(self._topics) + 1):
            self._executor.spin_once(timeout_sec=0)
        arm, hand, robot = map(self._newest.get, self._topics)
        if arm is None or hand is None:
            return None
        try:
            joints, velocities = joints_of(arm, self._arm)
        except InputError as error:
            self.problem = str(error)
            return None
        self.problem, width = "", float(sum(hand.position))
        # After a reflex the broadcaster may stay off, while the arm is back and reporting.
        current = robot is not None and seconds(robot.header) > seconds(arm.header) - 2
        return Measured(
            stamp=seconds(arm.header),
            joints=joints,
            speed=float(np.abs(velocities).max()),
            hand_stamp=seconds(hand.header) if math.isfinite(width) else -math.inf,
            width=width,
            fault=_fault(robot) if current else "",
        )

    def close(self) -> None:
        """Stop listening."""
        self._node.destroy_node()


class FrankaDriver:
    """Sends goals. It never cancels one of the hand's, as that opens it."""

    def __init__(self, node: Node, arm: Arm) -> None:
        self._arm, self._halts = arm, 0
        follow = f"{arm.controller}/follow_joint_trajectory"
        self._clients = {
            kind: (name, ActionClient(node, kind, name, goal_service_qos_profile=_FRESH_GOALS))
            for kind, name in (
                (FollowJointTrajectory, follow),
                (Move, f"{arm.gripper}/move"),
                (Grasp, f"{arm.gripper}/grasp"),
            )
        }
        self._cancel = node.create_client(CancelGoal, f"{follow}/_action/cancel_goal")
        self._cancelling: Any = None

    def missing(self) -> str:
        """Which action has no server, and what to do, or ""."""
        for name, client in self._clients.values():
            if not client.server_is_ready():
                return f"nothing serves {name}: start the arm as docs/picking.md shows"
        return ""

    def follow(self, trajectory: Trajectory, done: Done) -> None:
        goal = FollowJointTrajectory.Goal()
        goal.trajectory.joint_names = list(self._arm.joints)
        rows = zip(trajectory.times, trajectory.positions, trajectory.velocities, strict=True)
        # Without the first point, the controller sets out from where it is, and nothing jumps.
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=positions.tolist(),
                velocities=velocities.tolist(),
                time_from_start=Duration(seconds=float(time)).to_msg(),
            )
            for time, positions, velocities in list(rows)[1:]
        ]
        goal.path_tolerance, goal.goal_tolerance = (
            [JointTolerance(name=joint, position=tolerance) for joint in self._arm.joints]
            for tolerance in (driver.PATH_TOLERANCE, driver.GOAL_TOLERANCE)
        )
        goal.goal_time_tolerance = Duration(seconds=driver.GOAL_TIME_S).to_msg()
        self._send(FollowJointTrajectory, goal, done)

    def halt(self) -> None:
        self._halts += 1
        if self._cancelling is not None and not self._cancelling.done():
            self._cancel.remove_pending_request(self._cancelling)
        # A blank request cancels every goal, also one from before this node restarted.
        self._cancelling = self._cancel.call_async(CancelGoal.Request())

    def open_hand(self, done: Done) -> None:
        self._send(Move, Move.Goal(width=OPEN_WIDTH, speed=driver.FINGER_SPEED), done)

    def grasp(self, width: float, force: float, done: Done) -> None:
        # A band that reached 0 would accept an empty hand.
        band = GraspEpsilon(inner=min(driver.GRASP_BAND, 0.7 * width), outer=driver.GRASP_BAND)
        goal = Grasp.Goal(width=float(width), epsilon=band, speed=driver.FINGER_SPEED, force=force)
        self._send(Grasp, goal, done)

    def _send(self, kind: Any, goal: Any, done: Done) -> None:
        halts = self._halts

        def answered(future: Any) -> None:
            if not future.result().accepted:
                done(Result.REFUSED, "see its server's log")
                return
            if kind is FollowJointTrajectory and self._halts != halts:
                self.halt()  # That halt may have overtaken this goal.
            future.result().get_result_async().add_done_callback(ended)

        def ended(future: Any) -> None:
            status, result = future.result().status, future.result().result
            arm = kind is FollowJointTrajectory
            good, words = (
                (not result.error_code, result.error_string)
                if arm
                else (result.success, result.error)
            )
            succeeded = good and status == GoalStatus.STATUS_SUCCEEDED
            done(Result.DONE if succeeded else Result.FAILED, words or "its server gave no reason")

        if problem := self.missing():
            done(Result.REFUSED, problem)
        else:
            self._clients[kind][1].send_goal_async(goal).add_done_callback(answered)


def _fault(state: FrankaRobotState) -> str:
    if state.robot_mode not in _FAULTS:
        return ""
    errors = state.current_errors
    flags = [name for name in errors.get_fields_and_field_types() if getattr(errors, name)]
    return _FAULTS[state.robot_mode] + (f" ({', '.join(flags)})" if flags else "")
