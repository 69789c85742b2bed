"""Each face's identity from frame to frame. In any doubt a track ends: ids never pass on."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.vision.follower import Follower, Sighting
from gaze_ros.vision.landmarks import face_span, landmarks_in_box
from gaze_ros.vision.likeness import Likeness

LEAST_SPAN_PX = 14.0
"""A face with its eyes closer together than this is too small to follow."""

# Real faces in a detector's box score above 6, and clutter that settles like one below 4.
_LOGIT_TO_START = 5.0
_MOVED, _SAME_PLACE = 0.08, 0.8  # In eye spans.
_ID_LETTERS, _ID_LENGTH, _ID_STRIDE = "bcdfghjklmnpqrstvwxz", 5, 1_977_709


@dataclass(eq=False)
class Track:
    """One person, for as long as they stay in view."""

    id: str
    sighting: Sighting
    likeness: Likeness
    first_seen: float
    last_seen: float
    in_view: bool = True


class Tracks:
    """The faces in one stream of pictures."""

    def __init__(self, follower: Follower, *, most: int, hold: float, name: str = "") -> None:
        """A hidden face keeps its id for `hold` seconds. `name` keeps two cameras' ids apart."""
        self._follower, self._most, self._hold, self._name = follower, most, hold, name
        self._next_id: int | None = None
        self.alive: list[Track] = []

    def update(
        self, camera: Camera, picture: Picture, stamp: float, boxes: Sequence[Array]
    ) -> list[Track]:
        """Follow the known faces and start on new ones in `boxes`. Returns those now in view."""
        self.alive = [track for track in self.alive if 0 <= stamp - track.last_seen <= self._hold]
        strangers = self._follow(camera, picture, stamp)
        guesses = [guess for guess in map(landmarks_in_box, boxes) if self._has_room(camera, guess)]
        for sighting in strangers + self._follower.settle(camera, picture, guesses):
            self._start(camera, picture, stamp, sighting)
        return [track for track in self.alive if track.in_view]

    def _follow(self, camera: Camera, picture: Picture, stamp: float) -> list[Sighting]:
        """Move each track on. Returns the faces that were found, but are not surely the same."""
        before = [track.sighting.landmarks for track in self.alive]
        sightings = self._follower.step(camera, picture, before)
        matched, strangers = {}, []
        for track, sighting in zip(self.alive, sightings, strict=True):
            track.in_view = False
            if sighting.present and _apart(track.sighting.landmarks, sighting.landmarks) > _MOVED:
                (sighting,) = self._follower.settle(camera, picture, [sighting.landmarks], passes=2)
            if sighting.present and _plausible(camera, sighting.landmarks):
                likeness = Likeness.of(camera, picture, sighting.landmarks)
                if track.likeness.matches(likeness):
                    matched[track] = sighting, likeness
                else:
                    strangers.append(sighting)
        for elder, younger in combinations(matched, 2):
            if _apart(matched[elder][0].landmarks, matched[younger][0].landmarks) < _SAME_PLACE:
                # If they were never in view together, the younger only stood in while a hand, say,
                # spoilt the elder's likeness. Otherwise two people have merged.
                ended = {younger} if younger.first_seen > elder.last_seen else {elder, younger}
                self.alive = [track for track in self.alive if track not in ended]
        for track, (sighting, likeness) in matched.items():
            track.sighting, track.likeness = sighting, likeness
            track.last_seen, track.in_view = stamp, True
        return strangers

    def _start(self, camera: Camera, picture: Picture, stamp: float, sighting: Sighting) -> None:
        landmarks = sighting.landmarks
        if sighting.logit >= _LOGIT_TO_START and self._has_room(camera, landmarks):
            likeness = Likeness.of(camera, picture, landmarks)
            self.alive.append(Track(self._new_id(stamp), sighting, likeness, stamp, stamp))

    def _has_room(self, camera: Camera, landmarks: Array) -> bool:
        seen = [track.sighting.landmarks for track in self.alive if track.in_view]
        return (
            len(seen) < self._most
            and _plausible(camera, landmarks)
            and all(_apart(other, landmarks) >= _SAME_PLACE for other in seen)
        )

    def _new_id(self, stamp: float) -> str:
        """Five letters, as REP-155's viewers need. A replay repeats them; a restart does not."""
        if self._next_id is None:
            self._next_id = zlib.crc32(f"{self._name} {stamp:.6f}".encode())
        self._next_id += _ID_STRIDE  # It shares no factor with 20^5, so every id comes once.
        base = len(_ID_LETTERS)
        return "".join(_ID_LETTERS[self._next_id // base**k % base] for k in range(_ID_LENGTH))


def _apart(one: Array, other: Array) -> float:
    """The distance between two faces, in eye spans of the first."""
    return math.hypot(*(one - other).sum(axis=0)) / len(one) / face_span(one)


def _plausible(camera: Camera, landmarks: Array) -> bool:
    x, y = landmarks.sum(axis=0) / len(landmarks)
    inside = 0 <= x < camera.width and 0 <= y < camera.height
    return inside and LEAST_SPAN_PX <= face_span(landmarks) < max(camera.width, camera.height)
