"""The pinhole camera with lens distortion, in OpenCV's and ROS's conventions."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import unit

ASSUMED_FIELD_DEG = 70.0
MAX_SIDE_PX = 16384


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels. The optical frame has x right, y down and z away from the camera.

    `distortion` is OpenCV's (k1, k2, p1, p2[, k3[, k4, k5, k6, ...]]), which covers ROS's
    plumb_bob and rational_polynomial.
    """

    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        distortion = tuple(float(k) for k in self.distortion)
        object.__setattr__(self, "distortion", distortion if any(distortion) else ())
        numbers = (self.fx, self.fy, self.cx, self.cy, *distortion)
        if not all(map(math.isfinite, numbers)) or min(self.fx, self.fy) <= 0:
            raise InputError(
                f"the camera is not calibrated (fx={self.fx}, fy={self.fy}, cx={self.cx}, "
                f"cy={self.cy}): give finite intrinsics with positive focal lengths, "
                "for example from ROS's camera_calibration"
            )
        if not (0 < self.width <= MAX_SIDE_PX and 0 < self.height <= MAX_SIDE_PX):
            raise InputError(
                f"the picture is {self.width}x{self.height}: use 1 to {MAX_SIDE_PX} pixels a side"
            )
        if len(self.distortion) not in (0, 4, 5, 8, 12, 14):
            raise InputError(
                f"there are {len(distortion)} distortion coefficients: give 4, 5, 8, 12 or 14"
            )

    @classmethod
    def from_field(cls, width: int, height: int, field_deg: float = ASSUMED_FIELD_DEG) -> Camera:
        """An ideal camera with this horizontal field of view."""
        focal = width / 2 / math.tan(math.radians(field_deg) / 2)
        return cls(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)

    def scaled(self, factor: float, width: int, height: int) -> Camera:
        """The camera of a picture that was resized by this factor, to this size."""
        cx, cy = ((centre + 0.5) * factor - 0.5 for centre in (self.cx, self.cy))
        return Camera(self.fx * factor, self.fy * factor, cx, cy, width, height, self.distortion)

    @cached_property
    def matrix(self) -> Array:
        """K, the 3x3 intrinsic matrix."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1.0]])

    @cached_property
    def _focal(self) -> Array:
        return np.array([self.fx, self.fy])

    def project(self, points: ArrayLike) -> Array:
        """Points (n, 3) in front of the camera to pixels (n, 2)."""
        array = np.asarray(points, dtype=float)
        if not self.distortion:
            return array[:, :2] / array[:, 2:] * self._focal + self.matrix[:2, 2]
        still = np.zeros(3)
        pixels, _ = cv2.projectPoints(array, still, still, self.matrix, np.array(self.distortion))
        return pixels.reshape(-1, 2)

    def rays(self, pixels: ArrayLike) -> Array:
        """Pixels (n, 2) to the unit directions (n, 3) that they see."""
        array = np.asarray(pixels, dtype=float)
        rays = np.ones((len(array), 3))
        if self.distortion:
            rays[:, :2] = cv2.undistortPoints(
                array[:, None], self.matrix, np.array(self.distortion)
            )[:, 0]
        else:
            rays[:, :2] = (array - self.matrix[:2, 2]) / self._focal
        return unit(rays)
