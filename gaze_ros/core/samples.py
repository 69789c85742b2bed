"""What is handed from part to part: rays, and the things that they may rest on."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import intersect_box, intersect_plane
from gaze_ros.core.transforms import moved

SIGMA_IN_DEVIATIONS = math.sqrt(-2 * math.log(1 - 0.68))
"""The radius that holds 68% of a round 2D Gaussian, in standard deviations."""


@dataclass(frozen=True, eq=False)
class Face:
    """A face in one picture. Pairs are (left, right) as the picture shows them."""

    landmarks: Array
    """Pixels (7, 2): four eye corners from left to right, two mouth corners and the nose."""
    box: Array
    """Left, top, right and bottom, in pixels."""
    camera_from_head: Array
    """A rotation. It is the identity for an upright head that faces against the camera's z."""
    eyes_closed: tuple[float, float]
    """Probabilities."""
    closed_for: float
    """How long both eyes have been shut."""
    confidence: float
    """The probability that this is a face."""


@dataclass(frozen=True, eq=False, kw_only=True)
class GazeRay:
    """Where one person is looking, in the sensor's frame. Metres, seconds and radians."""

    id: str
    stamp: float
    origin: Array
    """The point between the eyes."""
    direction: Array
    """A unit vector, steadied during a fixation."""
    raw_direction: Array
    """From this frame alone."""
    sigma: float
    """The half-angle of the cone that holds the true gaze 68% of the time."""
    valid: bool
    """False while the eyes are shut, hidden or out of the picture."""
    depth_source: str = ""
    """`depth` or `face_size`."""
    face: Face | None = None

    def in_frame(self, target_from_own: Array) -> "GazeRay":
        """The same ray in another frame, without its picture's `face`."""
        rotation = target_from_own[:3, :3]
        return replace(
            self,
            origin=moved(target_from_own, self.origin),
            direction=rotation @ self.direction,
            raw_direction=rotation @ self.raw_direction,
            face=None,
        )

    def hit_plane(self, point: ArrayLike, normal: ArrayLike) -> Array | None:
        """The point that is looked at on a plane. None if the ray misses it or is invalid."""
        return intersect_plane(self.origin, self.direction, point, normal) if self.valid else None

    def hit_box(
        self, centre: ArrayLike, size: ArrayLike, rotation: ArrayLike | None = None
    ) -> Array | None:
        """The point that is looked at on a box, whose axes are the columns of `rotation`."""
        if not self.valid:
            return None
        return intersect_box(self.origin, self.direction, centre, size, rotation)


SHAPES = ("box", "cylinder", "sphere")
ROLES = ("object", "spot", "cube", "obstacle")


@dataclass(frozen=True, eq=False, kw_only=True)
class SceneObject:
    """Something that can be looked at."""

    name: str
    pose: Array
    """The 4x4 transform from its centre to the scene's frame."""
    size: Array
    """Its extent along its own axes. A cylinder's axis is z."""
    shape: str = "box"
    role: str = "object"
    """An `object` to pick, a `spot` to place on, the `cube` that confirms, or an `obstacle`."""
    grasp_width: float = 0.0
    """Between the fingers, if that is not its narrow side."""
    place: str = ""
    """The name of the spot that it goes to, unless another is chosen."""

    @property
    def centre(self) -> Array:
        """Its position."""
        return self.pose[:3, 3]

    @property
    def reach(self) -> Array:
        """How far it extends from its centre along each of the scene's axes."""
        return np.abs(self.pose[:3, :3]) @ self.size / 2

    def holds(self, points: Array, margin: float = 0.0) -> Array:
        """Whether a point, or each row, lies within `margin` of its box."""
        inside = np.abs((points - self.centre) @ self.pose[:3, :3]) <= self.size / 2 + margin
        return np.asarray(inside.all(axis=-1))

    def in_frame(self, target_from_own: Array) -> "SceneObject":
        """The same thing in another frame."""
        return replace(self, pose=target_from_own @ self.pose)


@dataclass(frozen=True, eq=False, kw_only=True)
class Proposal:
    """One pick that an operator has looked at. Once confirmed, it is the order to the arm."""

    id: str
    """Random, and good once."""
    stamp: float
    item: SceneObject
    probability: float
    spot: SceneObject | None
    eyes: Array
    """The operator's."""
