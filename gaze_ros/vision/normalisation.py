"""Perspective normalisation and its inverse: the one path from a picture to a network's input.

After Zhang, Sugano and Bulling, "Revisiting Data Normalization for Appearance-Based Gaze
Estimation" (2018): a virtual camera turns to the point between the eyes, rolls until they are
level and zooms to a set face size. Directions are rotated only, never scaled.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.geometry import angles_from_direction, direction_from_angles, frame_along
from gaze_ros.networks.crop import Crop
from gaze_ros.vision.landmarks import eye_centres, face_span

# Bilinear sampling aliases when it skips more pixels than this, so larger faces are shrunk first.
_LONGEST_STEP_PX = 1.5


@dataclass(frozen=True)
class View:
    """A virtual camera at the real one's centre, aimed at one face."""

    camera: Camera
    crop: Crop
    camera_from_view: Array
    focal: float

    @classmethod
    def of(cls, camera: Camera, landmarks: Array, crop: Crop) -> View:
        """Aim at a face. A crop of the eyes alone needs only the first four landmarks."""
        rays = camera.rays(landmarks)
        left, right = eye_centres(rays)
        span = face_span(rays) if crop.whole_face else math.dist(left, right)
        return cls(camera, crop, frame_along(left + right, right - left), crop.span_px / span)

    @property
    def towards_eyes(self) -> Array:
        """The direction from the real camera to the point between the eyes."""
        return self.camera_from_view[:, 2]

    def to_patch(self, pixels: Array) -> Array:
        """Picture pixels (n, 2) to patch pixels."""
        rays = self.camera.rays(pixels) @ self.camera_from_view
        return rays[:, :2] / rays[:, 2:] * self.focal + self.crop.centre

    def to_picture(self, patch_pixels: Array) -> Array:
        """Patch pixels (n, 2) to picture pixels."""
        rays = np.full((len(patch_pixels), 3), self.focal)
        rays[:, :2] = patch_pixels - self.crop.centre
        return self.camera.project(rays @ self.camera_from_view.T)

    def angles(self, direction: Array) -> Array:
        """A direction in the real camera's frame to the (yaw, pitch) that networks use."""
        return angles_from_direction(direction @ self.camera_from_view)

    def direction(self, angles: Array) -> Array:
        """A network's (yaw, pitch) to a direction in the real camera's frame."""
        return self.camera_from_view @ direction_from_angles(angles)

    def cut(self, picture: Picture) -> Picture:
        """The patch. Beyond the picture's edge, the edge's pixels repeat."""
        width, height = self.crop.width, self.crop.height
        corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
        # Over one face, lens distortion is as good as a homography through the four corners.
        region, quad = _region_around(picture, self.to_picture(corners))
        if region.ndim == 3 and not self.crop.colour:
            region = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY)
        elif region.ndim == 2 and self.crop.colour:
            region = cv2.cvtColor(region, cv2.COLOR_GRAY2RGB)
        step = math.dist(quad[0], quad[1]) / width
        while step > _LONGEST_STEP_PX and min(region.shape[:2]) > 1:
            region = cv2.resize(region, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_LINEAR)
            quad, step = (quad - 0.5) / 2, step / 2
        return cv2.warpPerspective(
            region,
            cv2.getPerspectiveTransform(corners, quad.astype(np.float32)),
            (width, height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )


def _region_around(picture: Picture, quad: Array) -> tuple[Picture, Array]:
    """The part of the picture that holds the quad, never empty, and the quad within it."""
    height, width = picture.shape[:2]
    columns, rows = quad.T.tolist()
    left = min(max(int(min(columns)) - 2, 0), width - 1)
    top = min(max(int(min(rows)) - 2, 0), height - 1)
    right, bottom = max(int(max(columns)) + 3, left + 1), max(int(max(rows)) + 3, top + 1)
    return picture[top:bottom, left:right], quad - (left, top)
