"""One labelled picture, whichever data set it comes from."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.geometry import angles_from_direction, direction_from_angles, frame_along
from gaze_ros.vision import landmarks

EYE_POINTS = tuple(f"{side}_{name}" for side in "lr" for name in ("pupil", "upper2", "lower2"))
POINTS = (*landmarks.NAMES, *EYE_POINTS, "l_iris", "r_iris")
"""A pupil is exact, from a render. An iris is a model's estimate, good only sideways."""

# Pictures without intrinsics are mostly crops, whose labels already allow for perspective.
_LONG_LENS_DEG = 5.0


def _unknown(*shape: int) -> Callable[[], Array]:
    shared = np.broadcast_to(np.nan, shape)  # Read-only, so a million samples can share it.
    return lambda: shared


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    """A picture of one face. Whatever is not known is NaN."""

    file: str
    subject: str
    load: Callable[[], Picture]
    camera: Camera | None = None
    gaze: Array = field(default_factory=_unknown(2))
    """(yaw, pitch) from the line that joins the eyes to the camera."""
    head: Array = field(default_factory=_unknown(2))
    from_optical_axis: bool = False
    """Whether `gaze` and `head` are measured from the camera's axis instead."""
    points: Array = field(default_factory=_unknown(len(POINTS), 2))
    box: Array = field(default_factory=_unknown(4))
    closed: Array = field(default_factory=_unknown(2))
    calibrate: bool = False
    eye_contact: float = np.nan
    """1 or 0."""

    @property
    def labelled(self) -> bool:
        """Whether the true gaze is known."""
        return bool(np.isfinite(self.gaze).all())

    def camera_for(self, picture: Picture) -> Camera:
        """The sample's own camera, or a long lens."""
        return self.camera or Camera.from_field(picture.shape[1], picture.shape[0], _LONG_LENS_DEG)

    def direction(self, angles: Array, towards_eyes: Array) -> Array:
        """This sample's kind of (yaw, pitch) to a direction in the camera's frame."""
        return self._camera_from_label(towards_eyes) @ direction_from_angles(angles)

    def angles(self, direction: Array, towards_eyes: Array) -> Array:
        """The inverse of `direction`."""
        return angles_from_direction(direction @ self._camera_from_label(towards_eyes))

    def _camera_from_label(self, towards_eyes: Array) -> Array:
        return np.eye(3) if self.from_optical_axis else frame_along(towards_eyes)
