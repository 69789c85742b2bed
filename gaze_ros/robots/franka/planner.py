"""Planning a whole pick before anything moves. It goes over obstacles, not around them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import GazeRosError
from gaze_ros.core.samples import SceneObject
from gaze_ros.core.transforms import about_z, inverse, rigid
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.robots.franka.clearance import Clearance
from gaze_ros.robots.franka.grasps import WIDEST, Grasp, grasps
from gaze_ros.robots.franka.kinematics import Kinematics
from gaze_ros.robots.franka.trajectory import Trajectory

# How high to lift, and how far to draw the arm in, towards its home posture, on the way.
_ROUTES = ((0.16, 0.0), (0.16, 0.6), (0.26, 0.0), (0.1, 0.0))
_REACHING_JOINTS = np.array([0, 1, 0, 1, 0, 1, 0])
_DROP = 0.002
_LINE_POINTS = 9
_MINIMUM_JERK_PEAK = 1.875  # Its top speed over its mean.


@dataclass(frozen=True, kw_only=True)
class PlannerConfig(Config):
    """Where and how fast the arm may move. Positions are in its base frame."""

    arm: str = setting("fr3", "Joint names and limits: `fr3`, `panda` or a file like theirs.")
    speed: float = setting(0.25, "The hand's top speed, in m/s.", within=(0.01, 0.5))
    approach_speed: float = setting(0.12, "The same near an object.", within=(0.01, 0.25))
    joint_share: float = setting(
        0.3, "The share used of the joints' speeds and accelerations.", within=(0.01, 0.6)
    )
    table_height: float = setting(0.0, "The table's z.", within=(-1.0, 1.0))
    workspace_x_min: float = setting(-0.3, "The least x of the hand.", within=(-1.0, 1.0))
    workspace_x_max: float = setting(0.8, "Its greatest x.", within=(-1.0, 1.0))
    workspace_y_min: float = setting(-0.7, "Its least y.", within=(-1.0, 1.0))
    workspace_y_max: float = setting(0.7, "Its greatest y.", within=(-1.0, 1.0))
    workspace_z_max: float = setting(0.8, "Its greatest z.", within=(0.0, 1.3))
    margin: float = setting(0.005, "Kept from the table and other things.", within=(0.001, 0.1))
    head_margin: float = setting(
        0.15, "Kept from a head: a ball of 15 cm about the eyes.", within=(0.05, 2.0)
    )


class PlanningError(GazeRosError):
    """No safe plan was found. `state` is `unreachable`, `blocked` or `person_too_close`."""

    def __init__(self, state: str, message: str) -> None:
        super().__init__(message)
        self.state = state


@dataclass(frozen=True, eq=False)
class Plan:
    """Every movement of one pick, by the name of its state."""

    moves: dict[str, Trajectory]
    width: float
    placed: SceneObject
    """The object where it will stand."""
    trace: Array
    """The path of the tool centre point, for drawing."""


class Planner:
    """Straight up and down at each end, and joint-space arcs between them."""

    def __init__(self, config: PlannerConfig | None = None) -> None:
        self.config = config or PlannerConfig()
        self.arm = Arm.load(self.config.arm)
        self.kinematics = Kinematics(self.arm)
        self.clearance = Clearance(self.kinematics)

    def plan(
        self,
        start: Array,
        item: SceneObject,
        spot: Array,
        things: Sequence[SceneObject],
        eyes: Array,
    ) -> Plan:
        """From the joints `start`, put `item` on the point `spot`. `eyes` is everyone's, (n, 3)."""
        others = [
            thing
            for thing in things
            if thing.role != "spot" and (thing.name != item.name or thing.role != "object")
        ]
        failures, reachable = [], []
        for grasp in grasps(item):
            try:
                self._check_hand_fits(grasp.base_from_tcp, others, None)
                reachable.append(grasp)
                for route in _ROUTES:
                    try:
                        return self._plan(start, item, grasp, spot, route, others, eyes)
                    except PlanningError as error:
                        failures.append((0, error))
            except PlanningError as error:
                failures.append((1, error))
            if len(reachable) == 4:
                break
        if not failures:
            raise PlanningError(
                "unreachable", f"it is wider than the hand's {WIDEST * 1000:.0f} mm"
            )
        raise min(failures, key=lambda failure: (failure[0], failure[1].state == "unreachable"))[1]

    def _plan(
        self,
        start: Array,
        item: SceneObject,
        grasp: Grasp,
        spot: Array,
        route: tuple[float, float],
        others: Sequence[SceneObject],
        eyes: Array,
    ) -> Plan:
        held = item.in_frame(inverse(grasp.base_from_tcp))
        release = self._release_pose(item, held, grasp.base_from_tcp, spot, others)
        placed = replace(item, pose=rigid(None, (0, 0, -_DROP)) @ release @ held.pose)
        lift, tuck = route
        height = max(grasp.base_from_tcp[2, 3], release[2, 3]) + lift
        lifting, retreating = self._rise(grasp.base_from_tcp, height), self._rise(release, height)
        moves, here = {}, self.kinematics.tcp(start)
        if here[2, 3] < height - 0.02:  # After a stop, the fingers may be around something.
            moves["rising"] = self._rise(here, height, start)
            start = moves["rising"].positions[-1]
        moves |= {
            "approaching": self._arc(start, lifting.positions[-1], tuck),
            "descending": _reversed(lifting),
            "lifting": lifting,
            "carrying": self._arc(lifting.positions[-1], retreating.positions[-1], tuck),
            "lowering": _reversed(retreating),
            "retreating": retreating,
            "returning": self._arc(retreating.positions[-1], self.arm.home, tuck),
        }
        extra = {"approaching": [item], "returning": [placed]}
        trace = []
        for name, move in moves.items():
            # Going down empty and up loaded, or the reverse, is one path: check it loaded.
            if name not in ("descending", "retreating"):
                load = held if name in ("lifting", "carrying", "lowering") else None
                trace.append(self._check(move, [*others, *extra.get(name, ())], load, eyes))
        return Plan(moves, grasp.width, placed, np.vstack(trace))

    def _release_pose(
        self,
        item: SceneObject,
        held: SceneObject,
        grasp: Array,
        spot: Array,
        others: Sequence[SceneObject],
    ) -> Array:
        """The object keeps its heading if the hand fits there, and is turned otherwise."""
        height = spot[2] + _DROP + grasp[2, 3] - (item.centre[2] - item.reach[2])
        failures = []
        for quarters in (0, 1, -1, 2):
            pose = rigid(about_z(quarters * math.pi / 2) @ grasp[:3, :3], (*spot[:2], height))
            try:
                self._check_hand_fits(pose, others, held)
                return pose
            except PlanningError as error:
                failures.append(error)
        raise PlanningError(failures[0].state, f"at the place spot, {failures[0]}")

    def _check_hand_fits(
        self, pose: Array, others: Sequence[SceneObject], held: SceneObject | None
    ) -> None:
        self._check_workspace(pose[None, :3, 3])
        self._check_things(self._solve(pose)[None], others, held)

    def _solve(self, pose: Array, seed: Array | None = None) -> Array:
        kinematics = self.kinematics
        joints = kinematics.solve_from_above(pose) if seed is None else kinematics.solve(pose, seed)
        if joints is None:
            raise PlanningError("unreachable", "it is beyond the arm's reach or joint limits")
        return joints

    def _rise(self, pose: Array, height: float, joints: Array | None = None) -> Trajectory:
        path = [self._solve(pose) if joints is None else joints]
        for rise in np.linspace(0, height - pose[2, 3], _LINE_POINTS)[1:]:
            path.append(self._solve(rigid(None, (0, 0, rise)) @ pose, path[-1]))
        return self._timed(np.array(path), (height - pose[2, 3]) / self.config.approach_speed)

    def _arc(self, start: Array, end: Array, tuck: float) -> Trajectory:
        share = np.linspace(0, 1, _LINE_POINTS)[:, None]
        inwards = tuck * _REACHING_JOINTS * (self.arm.home - (start + end) / 2)
        path = start + share * (end - start) + 4 * share * (1 - share) * inwards
        points = [self.kinematics.tcp(joints)[:3, 3] for joints in path]
        fastest = np.linalg.norm(np.diff(points, axis=0), axis=1).max() * (_LINE_POINTS - 1)
        return self._timed(path, 1.02 * fastest / self.config.speed)

    def _timed(self, path: Array, at_top_speed_s: float) -> Trajectory:
        share = self.config.joint_share
        limits = share * self.arm.speeds, share * self.arm.accelerations
        return Trajectory.along(path, *limits, _MINIMUM_JERK_PEAK * at_top_speed_s)

    def _check(
        self, move: Trajectory, things: Sequence[SceneObject], held: SceneObject | None, eyes: Array
    ) -> Array:
        """Returns the path of the tool centre point."""
        path = move.waypoints()
        if not self.kinematics.within_limits(path):
            raise PlanningError("unreachable", "the way there passes a joint's limit")
        trace = np.array([self.kinematics.tcp(joints)[:3, 3] for joints in path])
        self._check_workspace(trace)
        self._check_things(path, things, held)
        if self.clearance.gap_to_heads(path, eyes) < self.config.head_margin:
            raise PlanningError("person_too_close", "the arm would come near someone's head")
        return trace

    def _check_workspace(self, points: Array) -> None:
        c = self.config
        low = (c.workspace_x_min, c.workspace_y_min, c.table_height)
        high = (c.workspace_x_max, c.workspace_y_max, c.workspace_z_max)
        if not ((low <= points) & (points <= high)).all():
            raise PlanningError("unreachable", "the hand would leave the workspace")

    def _check_things(
        self, path: Array, things: Sequence[SceneObject], held: SceneObject | None
    ) -> None:
        if self.clearance.lowest(path) < self.config.table_height + self.config.margin:
            raise PlanningError("blocked", "the arm would touch the table")
        if name := self.clearance.obstacle(path, things, self.config.margin, held):
            raise PlanningError("blocked", f"the arm would touch {name}")


def _reversed(move: Trajectory) -> Trajectory:
    return Trajectory(move.times, move.positions[::-1], -move.velocities[::-1])
