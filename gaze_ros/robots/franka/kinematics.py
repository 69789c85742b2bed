"""The geometry that the FR3 and the Panda share, in Pinocchio."""

import math

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import require
from gaze_ros.core.transforms import about_z, rigid
from gaze_ros.robots.franka.arm import JOINTS, Arm

pin = require("pinocchio", "arm")

# Modified Denavit-Hartenberg parameters (a, d, alpha in quarter turns), from the maker's manual.
_LINKS = (
    (0, 0.333, 0),
    (0, 0, -1),
    (0, 0.316, 1),
    (0.0825, 0, 1),
    (-0.0825, 0.384, -1),
    (0, 0, 1),
    (0.088, 0, 1),
)
WRIST_FROM_TCP = rigid(about_z(-math.pi / 4), (0, 0, 0.107 + 0.1034))
"""The tool centre point lies between the fingertips. Fingers slide along its y; z points out."""

# Holding the upper arm's roll still leaves six joints, so the elbow stays up and cannot drift.
_SOLVED = [0, 1, 3, 4, 5, 6]
_DAMPING = 1e-6 * np.eye(6)
_ITERATIONS, _LONGEST_STEP, _CLOSE_ENOUGH = 40, 0.4, 1e-5
_LIMIT_MARGIN = 0.03


class Kinematics:
    """Forward and inverse, for the tool centre point."""

    def __init__(self, arm: Arm) -> None:
        self.arm, self.model = arm, pin.Model()
        for parent, (name, (a, d, quarters)) in enumerate(zip(arm.joints, _LINKS, strict=True)):
            twist = pin.SE3(pin.utils.rotate("x", quarters * math.pi / 2), np.array([a, 0.0, 0.0]))
            placement = twist * pin.SE3(rigid(translation=(0, 0, d)))
            self.model.addJoint(parent, pin.JointModelRZ(), placement, name)
        tcp = pin.Frame("tcp", JOINTS, 0, pin.SE3(WRIST_FROM_TCP), pin.FrameType.OP_FRAME)
        self._tcp = self.model.addFrame(tcp)
        self.data = self.model.createData()

    def tcp(self, joints: Array) -> Array:
        """base_from_tcp."""
        pin.framesForwardKinematics(self.model, self.data, joints)
        return np.array(self.data.oMf[self._tcp].homogeneous)

    def within_limits(self, joints: Array) -> bool:
        """Whether a configuration, or every row, keeps a margin from the joints' ends."""
        low, high = self.arm.lower + _LIMIT_MARGIN, self.arm.upper - _LIMIT_MARGIN
        return bool(((low < joints) & (joints < high)).all())

    def solve(self, base_from_tcp: Array, seed: Array) -> Array | None:
        """The joints near `seed` that give this pose within the limits, by damped least squares."""
        goal, joints = pin.SE3(base_from_tcp), seed.copy()
        for _ in range(_ITERATIONS):
            jacobian = pin.computeFrameJacobian(self.model, self.data, joints, self._tcp)[
                :, _SOLVED
            ]
            pin.framesForwardKinematics(self.model, self.data, joints)
            error = pin.log6(self.data.oMf[self._tcp].actInv(goal)).vector
            if error @ error < _CLOSE_ENOUGH**2:
                return joints if self.within_limits(joints) else None
            step = np.linalg.solve(jacobian.T @ jacobian + _DAMPING, jacobian.T @ error)
            joints[_SOLVED] += step * min(1, _LONGEST_STEP / (np.abs(step).max() + 1e-12))
        return None

    def solve_from_above(self, base_from_tcp: Array) -> Array | None:
        """As `solve`, for a hand that points down, with the arm turned towards it."""
        bearing = math.atan2(base_from_tcp[1, 3], base_from_tcp[0, 3])
        heading = math.atan2(base_from_tcp[1, 0], base_from_tcp[0, 0])
        wrist = math.pi / 4 + math.remainder(bearing - heading, 2 * math.pi)
        return self.solve(base_from_tcp, np.array([bearing, 0.1, 0, -2.0, 0, 2.1, wrist]))
