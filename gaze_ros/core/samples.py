"""What the trackers hand on."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import intersect_box, intersect_plane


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
