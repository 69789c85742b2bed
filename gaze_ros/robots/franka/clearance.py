"""Whether the arm, and what it holds, keeps clear of the table, the scene and people's heads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import require
from gaze_ros.core.geometry import frame_along
from gaze_ros.core.samples import SceneObject
from gaze_ros.core.transforms import rigid
from gaze_ros.robots.franka.arm import JOINTS, OPEN_WIDTH
from gaze_ros.robots.franka.kinematics import WRIST_FROM_TCP, Kinematics, pin

coal = require("coal", "arm")

HEAD_RADIUS = 0.15
"""About the eyes, which are at the head's front."""

# Around the maker's collision meshes: (joint, one end, the other end, radius).
_CAPSULES = (
    (1, (0, 0, -0.13), (0, -0.06, 0), 0.09),
    (2, (0, 0, 0.06), (0, -0.17, 0), 0.085),
    (3, (0, 0, -0.1), (0.0825, 0.05, 0), 0.08),
    (4, (0, 0, 0.05), (-0.0825, 0.1, 0), 0.08),
    (5, (0, 0, -0.24), (0, 0.07, 0), 0.08),
    (6, (0, 0, 0), (0.102, 0.011, 0), 0.077),
)
# In the tool centre point's frame, with the hand open: (centre, size).
_BOXES = (
    ((0, 0.017, -0.1325), (0.09, 0.142, 0.055)),
    ((0, -0.002, -0.0835), (0.064, 0.204, 0.092)),
    *(((0, s * (OPEN_WIDTH / 2 + 0.013), -0.035), (0.021, 0.026, 0.02)) for s in (-1, 1)),
    *(((0, s * (OPEN_WIDTH / 2 + 0.008), -0.008), (0.019, 0.016, 0.034)) for s in (-1, 1)),
)
_FIRST_FREE_OF_THE_BASE = 4
_BASE = SceneObject(
    name="its own base",
    pose=rigid(translation=(-0.04, 0, 0.07)),
    size=np.array([0.23, 0.19, 0.14]),
)


class Clearance:
    """Simple solids around the arm, tested against others by Coal."""

    def __init__(self, kinematics: Kinematics) -> None:
        self._kinematics = kinematics
        self._parts: list[tuple[int, Array, Any]] = []
        for joint, start, end, radius in _CAPSULES:
            axis = np.subtract(end, start)
            pose = rigid(frame_along(axis), np.add(start, end) / 2)
            self._parts.append((joint, pose, coal.Capsule(radius, float(np.linalg.norm(axis)))))
        for centre, size in _BOXES:
            self._parts.append((JOINTS, WRIST_FROM_TCP @ rigid(None, centre), coal.Box(*size)))
        self._request, self._result = coal.CollisionRequest(), coal.CollisionResult()

    def obstacle(
        self,
        path: Array,
        things: Sequence[SceneObject],
        margin: float,
        held: SceneObject | None = None,
    ) -> str | None:
        """The first thing that the arm comes within `margin` of. `held` is in the TCP's frame."""
        parts = list(self._parts)
        if held:
            parts.append((JOINTS, WRIST_FROM_TCP @ held.pose, _solid(held)))
        things = [*things, _BASE]
        poses = self._poses(path, parts)
        centres = poses[..., :3, 3]
        reaches = (
            np.abs(poses[..., :3, :3]) @ np.array([_half_sides(s) for *_, s in parts])[..., None]
        )
        reaches = reaches[..., 0] + margin
        low, high = (centres - reaches).min(axis=(0, 1)), (centres + reaches).max(axis=(0, 1))
        self._request.security_margin = margin
        # Bounding boxes leave Coal only the few pairs that come close.
        for thing in things:
            centre, reach = thing.centre, thing.reach
            if (centre + reach < low).any() or (centre - reach > high).any():
                continue
            near = (np.abs(centres - centre) <= reaches + reach).all(axis=-1)
            if thing is _BASE:
                near[:, :_FIRST_FREE_OF_THE_BASE] = False
            solid, place = _solid(thing), _placement(thing.pose)
            for point, part in np.argwhere(near).tolist():
                self._result.clear()
                own = parts[part][2], _placement(poses[point, part])
                if coal.collide(*own, solid, place, self._request, self._result):
                    return thing.name
        return None

    def lowest(self, path: Array) -> float:
        """The height of the lowest point of the arm's moving parts."""
        poses = self._poses(path, self._parts)
        sides = np.array([_half_sides(solid) for *_, solid in self._parts])
        return float((poses[..., 2, 3] - (np.abs(poses[..., 2, :3]) * sides).sum(-1)).min())

    def gap_to_heads(self, path: Array, eyes: Array) -> float:
        """The least distance between the arm and the heads of people with these eyes, (n, 3)."""
        poses = self._poses(path, self._parts)
        gaps = [np.inf]
        for index, (*_, solid) in enumerate(self._parts):
            rotations, centres = poses[:, index, :3, :3], poses[:, index, None, :3, 3]
            outside = np.maximum(np.abs((eyes - centres) @ rotations) - _half_sides(solid), 0)
            gaps += np.linalg.norm(outside, axis=-1).ravel().tolist()
        return min(gaps) - HEAD_RADIUS

    def _poses(self, path: Array, parts: Sequence[tuple[int, Array, Any]]) -> Array:
        """base_from_part, of shape (points, parts, 4, 4)."""
        model, data, joints = self._kinematics.model, self._kinematics.data, []
        for configuration in path:
            pin.forwardKinematics(model, data, configuration)
            joints.append([placement.homogeneous for placement in data.oMi])
        return np.array(joints)[:, [p[0] for p in parts]] @ np.array([p[1] for p in parts])


def _solid(thing: SceneObject) -> Any:
    x, y, z = thing.size.tolist()
    if thing.shape == "cylinder":
        return coal.Cylinder(max(x, y) / 2, z)
    return coal.Sphere(max(x, y, z) / 2) if thing.shape == "sphere" else coal.Box(x, y, z)


def _half_sides(solid: Any) -> Array:
    solid.computeLocalAABB()
    return np.array(solid.aabb_local.max_)


def _placement(pose: Array) -> Any:
    return coal.Transform3s(pose[:3, :3], pose[:3, 3])
