"""Two ways to get a simulated person's rays: from pixels, or from real people's errors."""

import math
from dataclasses import replace
from typing import Protocol

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.core.error_statistics import PersonErrors
from gaze_ros.core.geometry import angles_from_direction, direction_from_angles, frame_along
from gaze_ros.core.profile import Profile
from gaze_ros.core.samples import Face, GazeRay
from gaze_ros.core.transforms import inverse, moved
from gaze_ros.sim.actor import Posture
from gaze_ros.sim.person import Person
from gaze_ros.sim.renderer import Lighting, Renderer
from gaze_ros.sim.sensor import D435_720P, clutter, d435_colour, d435_depth
from gaze_ros.vision.smoothing import FixationFilter
from gaze_ros.vision.tracker import GazeTracker, TrackerConfig

_FIELD_RADIUS = 0.17
_ROOM_DEPTH = 3.0
# Real residuals are all but unrelated between looks this far apart.
_RESIDUAL_SCALE, _RESIDUAL_WAVES = math.radians(4), 32
_ORIGIN_NOISE, _HEAD_NOISE = 0.003, math.radians(1)


class Sight(Protocol):
    """One person before one camera."""

    base_from_camera: Array
    profile: Profile | None

    def see(self, posture: Posture, stamp: float) -> list[GazeRay]:
        """In the camera's frame."""


class RenderedSight:
    """The part of a camera's picture around the head, through the real tracker."""

    def __init__(
        self,
        person: Person,
        eyes: Array,
        base_from_camera: Array,
        renderer: Renderer,
        tracker: GazeTracker,
        rng: np.random.Generator,
        full: Camera = D435_720P,
    ) -> None:
        """Only a D435 has depth."""
        self.base_from_camera, self._has_depth = base_from_camera, full is D435_720P
        self.profile: Profile | None = None
        self._person, self._renderer, self._tracker, self._rng = person, renderer, tracker, rng
        self._camera_from_base = inverse(base_from_camera)
        position = moved(self._camera_from_base, eyes)
        half = round(_FIELD_RADIUS * full.fx / position[2])
        left, top = full.project([position])[0].round() - half
        tracker.camera = replace(
            full, cx=full.cx - left, cy=full.cy - top, width=2 * half, height=2 * half
        )
        tracker.reset()
        self._lighting, self._wall = Lighting.random(rng), clutter(rng, 2 * half, 2 * half)
        self._given: tuple[str, Profile | None] = "", None

    def see(self, posture: Posture, stamp: float) -> list[GazeRay]:
        camera, pose = self._tracker.camera, posture.pose(self._person, self._camera_from_base)
        rgb = d435_colour(
            self._renderer.draw(camera, [pose], self._lighting, self._wall), self._rng
        )
        depth = None
        if self._has_depth:
            depth = d435_depth(np.minimum(self._renderer.depth(camera), _ROOM_DEPTH), self._rng)
        rays = self._tracker.process(rgb, stamp, depth)
        if rays and self._given != (rays[0].id, self.profile):
            self._given = rays[0].id, self.profile
            self._tracker.set_profile(*self._given)
        return rays


class RealErrorSight:
    """The true ray, plus the errors that the model makes on one real person."""

    def __init__(
        self, errors: PersonErrors, base_from_camera: Array, rng: np.random.Generator
    ) -> None:
        self.base_from_camera = base_from_camera
        self.profile: Profile | None = None
        self._errors, self._rng, self._camera_from_base = errors, rng, inverse(base_from_camera)
        # A sum of random waves is a smooth random field: the same look always errs alike.
        self._waves = rng.normal(0, 1 / _RESIDUAL_SCALE, (2, _RESIDUAL_WAVES, 3))
        self._phases = rng.uniform(0, math.tau, (2, _RESIDUAL_WAVES))
        self._filter = FixationFilter(TrackerConfig().smoothing_s)

    def see(self, posture: Posture, stamp: float) -> list[GazeRay]:
        errors, rng, rotation = self._errors, self._rng, self._camera_from_base[:3, :3]
        origin, target = moved(self._camera_from_base, [posture.eyes, posture.target])
        facing, left = rotation @ posture.facing, rotation @ posture.left
        view = frame_along(origin, left)
        true, head = angles_from_direction(np.array([target - origin, facing]) @ view)
        look = np.append(true, head[0])
        field = np.cos(self._waves @ look + self._phases).sum(1) * math.sqrt(2 / _RESIDUAL_WAVES)
        angles = true + errors.bias + errors.slopes @ look + errors.residual * field
        angles, sigma = angles + rng.normal(0, errors.jitter), errors.sigma
        if self.profile:
            angles, sigma = self.profile.correct(angles), sigma * self.profile.cone_scale
        raw, valid = view @ direction_from_angles(angles), posture.blink < 0.5
        camera_from_head = frame_along(rng.normal(-facing, _HEAD_NOISE), left)
        ray = GazeRay(
            id="plain",
            stamp=stamp,
            origin=rng.normal(origin, _ORIGIN_NOISE),
            direction=self._filter.update(stamp, raw, sigma) if valid else raw,
            raw_direction=raw,
            sigma=sigma,
            valid=valid,
            face=Face(np.zeros((7, 2)), np.zeros(4), camera_from_head, (0, 0), 0, 1),
        )
        return [ray]
