"""GazeTracker: pictures in, gaze rays out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.profile import Profile
from gaze_ros.core.samples import Face, GazeRay
from gaze_ros.networks.runtime import DEVICES
from gaze_ros.vision.detector import DetectorConfig, FaceDetector
from gaze_ros.vision.estimator import Estimate, GazeEstimator, probability
from gaze_ros.vision.follower import Follower
from gaze_ros.vision.landmarks import box_around, eye_centres
from gaze_ros.vision.lifting import check_depth, head_rotation, locate_eyes
from gaze_ros.vision.search import FaceSearch
from gaze_ros.vision.smoothing import FixationFilter
from gaze_ros.vision.tracks import Track, Tracks


@dataclass(frozen=True, kw_only=True)
class TrackerConfig(Config):
    """How faces are followed and their gaze is read."""

    model: str = setting("compact", "Pan-AP's weights: a preset, or a file from `gaze-ros train`.")
    landmark_model: str = setting("landmarks", "The landmark network's weights.")
    device: str = setting("auto", "Where Pan-AP runs.", choices=DEVICES)
    threads: int = setting(1, "CPU threads for each network.", within=(1, 256))
    max_faces: int = setting(16, "The most people followed at once.", within=(1, 100))
    hold_s: float = setting(
        0.6,
        "How long an unseen face keeps its id, if it returns looking the same.",
        within=(0.05, 10),
    )
    smoothing_s: float = setting(
        0.15, "The time constant during a fixation; 0 turns smoothing off.", within=(0, 5)
    )
    max_sigma_deg: float = setting(20.0, "A wider cone makes a ray invalid.", within=(1, 180))


@dataclass(frozen=True, kw_only=True)
class ScheduledTrackerConfig(TrackerConfig, DetectorConfig):
    """Adds the detector that `process` runs, and when."""

    search_period_s: float = setting(
        0.33, "Between detections while nobody is in view.", within=(0, 60)
    )
    rescan_period_s: float = setting(
        1.0, "Between detections while someone is followed.", within=(0, 60)
    )


@dataclass
class _Person:
    """What is kept for one track, and ends with it."""

    filter: FixationFilter
    last_open: float
    profile: Profile | None = None


class GazeTracker:
    """Follows the people in one camera's stream. It reads no clock, so a replay repeats exactly."""

    def __init__(
        self,
        camera: Camera,
        config: TrackerConfig | None = None,
        *,
        name: str = "",
        **settings: Any,
    ) -> None:
        """`settings` are fields of `ScheduledTrackerConfig`. `name` keeps cameras' ids apart."""
        known = {entry.name for entry in fields(ScheduledTrackerConfig)}
        given = {name: value for name, value in vars(config or Config()).items() if name in known}
        self.config = ScheduledTrackerConfig(**given | settings)
        self._camera = camera
        threads = self.config.threads
        self.estimator = GazeEstimator(
            self.config.model, device=self.config.device, threads=threads
        )
        self._tracks = Tracks(
            # So small a network is faster on the CPU than the trip to a GPU.
            Follower(self.config.landmark_model, threads=threads),
            most=self.config.max_faces,
            hold=self.config.hold_s,
            name=name,
        )
        self._search: FaceSearch | None = None
        self._people: dict[str, _Person] = {}
        self._detected_at = self._stamp = -math.inf
        self._in_view = 0

    @property
    def camera(self) -> Camera:
        """Setting another camera ends every track."""
        return self._camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        if camera != self._camera:
            self._camera = camera
            self.reset()

    @property
    def calibrated(self) -> list[str]:
        """The ids that have a profile."""
        return [face_id for face_id, person in self._people.items() if person.profile]

    def reset(self) -> None:
        """End every track: the next picture has nothing to do with the last."""
        self._tracks.alive, self._people = [], {}
        self._detected_at = -math.inf

    def set_profile(self, face_id: str, profile: Profile | None) -> None:
        """Correct one person's rays until their track ends, or stop doing so."""
        if profile:
            profile.check_weights(self.estimator.weights.fingerprint)
        if face_id not in self._people:
            raise InputError(f"nobody has the id {face_id!r}: use one of {list(self._people)}")
        self._people[face_id].profile = profile
        self._people[face_id].filter.reset()

    def process(self, rgb: Picture, stamp: float, depth: Array | None = None) -> list[GazeRay]:
        """A ray for each person in view, the longest followed first.

        `rgb` is uint8, (height, width, 3) or grey. `stamp` is in seconds. `depth` is aligned to
        it: integer millimetres or float metres, with 0 or NaN for no reading.
        """
        self._admit(rgb, stamp, depth)
        period = self.config.rescan_period_s if self._in_view else self.config.search_period_s
        boxes: Sequence[Array] = ()
        if stamp - self._detected_at >= period:
            self._search = self._search or FaceSearch(FaceDetector(self.config))
            if self._detected_at == -math.inf:
                self._search.reset()
            boxes, self._detected_at = list(self._search(rgb, stamp)[0]), stamp
        return self._rays(rgb, stamp, depth, boxes)

    def follow(
        self, rgb: Picture, stamp: float, depth: Array | None = None, boxes: Sequence[Array] = ()
    ) -> list[GazeRay]:
        """As `process`, with another detector's recent boxes: (left, top, right, bottom)."""
        self._admit(rgb, stamp, depth)
        corners = np.asarray(boxes, dtype=float).reshape(-1, 4)
        usable = np.isfinite(corners).all(axis=1) & (corners[:, 2:] > corners[:, :2]).all(axis=1)
        return self._rays(rgb, stamp, depth, list(corners[usable][: 4 * self.config.max_faces]))

    def _admit(self, rgb: Picture, stamp: float, depth: Array | None) -> None:
        size = (self._camera.height, self._camera.width)
        if getattr(rgb, "dtype", None) != np.uint8 or rgb.shape not in (size, (*size, 3)):
            raise InputError(
                f"the picture is {getattr(rgb, 'dtype', type(rgb).__name__)} of shape "
                f"{getattr(rgb, 'shape', ())}: give uint8 RGB of the camera's shape, {(*size, 3)}"
            )
        if not math.isfinite(stamp):
            raise InputError(f"the stamp is {stamp}: give the picture's time in seconds")
        if depth is not None:
            check_depth(self._camera, depth)
        if not 0 <= stamp - self._stamp <= self.config.hold_s:
            self.reset()
        elif stamp == self._stamp:  # Time that stands still would never bring a detection.
            self._detected_at = -math.inf
        self._stamp = stamp

    def _rays(
        self, rgb: Picture, stamp: float, depth: Array | None, boxes: Sequence[Array]
    ) -> list[GazeRay]:
        tracks = self._tracks.update(self._camera, rgb, stamp, boxes)
        self._in_view = len(tracks)
        self._people = {
            track.id: self._people.get(track.id)
            or _Person(FixationFilter(self.config.smoothing_s), stamp)
            for track in self._tracks.alive
        }
        estimates = self.estimator(self._camera, rgb, [t.sighting.landmarks for t in tracks])
        return [self._ray(*pair, stamp, depth) for pair in zip(tracks, estimates, strict=True)]

    def _ray(self, track: Track, estimate: Estimate, stamp: float, depth: Array | None) -> GazeRay:
        person, landmarks = self._people[track.id], track.sighting.landmarks
        eyes_in_picture = all(
            0 <= x < self._camera.width and 0 <= y < self._camera.height
            for x, y in eye_centres(landmarks).tolist()
        )
        sure = estimate.sigma <= math.radians(self.config.max_sigma_deg)
        valid = eyes_in_picture and sure and not estimate.shut
        estimate = estimate.corrected(person.profile)
        raw = estimate.view.direction(estimate.angles)
        if not estimate.shut:
            person.last_open = stamp
        rotation = head_rotation(estimate.view, track.sighting.facing)
        origin, depth_source = locate_eyes(estimate.view, landmarks, rotation, depth)
        return GazeRay(
            id=track.id,
            stamp=stamp,
            origin=origin,
            direction=person.filter.update(stamp, raw, estimate.sigma) if valid else raw,
            raw_direction=raw,
            sigma=estimate.sigma,
            valid=valid,
            depth_source=depth_source,
            face=Face(
                landmarks.copy(),
                box_around(landmarks),
                rotation,
                estimate.eyes_closed,
                closed_for=stamp - person.last_open,
                confidence=probability(track.sighting.logit),
            ),
        )
