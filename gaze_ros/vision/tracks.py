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

_LOGIT_TO_START = 2.0
_MOVED_SPANS = 0.08
_SAME_PLACE_SPANS = 0.8
_ID_LETTERS, _ID_LENGTH, _ID_STRIDE = "bcdfghjklmnpqrstvwxz", 5, 1_977_709


@dataclass(eq=False)
class Track:
    """One person, for as long as they stay in view."""

    id: str
    sighting: Sighting
    likeness: Likeness
    last_seen: float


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
        guesses = [
            guess
            for guess in map(landmarks_in_box, boxes)
            if _plausible(camera, guess) and not self._occupied(guess, stamp)
        ]
        for sighting in strangers + self._follower.settle(camera, picture, guesses):
            self._start(camera, picture, stamp, sighting)
        return [track for track in self.alive if track.last_seen == stamp]

    def _follow(self, camera: Camera, picture: Picture, stamp: float) -> list[Sighting]:
        """Move each track on. Returns the faces that were found, but are not surely the same."""
        before = [track.sighting.landmarks for track in self.alive]
        found = []
        for track, sighting in zip(
            self.alive, self._follower.step(camera, picture, before), strict=True
        ):
            if _apart(track.sighting.landmarks, sighting.landmarks) > _MOVED_SPANS:
                (sighting,) = self._follower.settle(camera, picture, [sighting.landmarks], passes=2)
            if sighting.present and _plausible(camera, sighting.landmarks):
                likeness = Likeness.of(camera, picture, sighting.landmarks)
                found.append((track, sighting, likeness))
        doubtful = {track for track, _, likeness in found if not track.likeness.matches(likeness)}
        sure = [entry for entry in found if entry[0] not in doubtful]
        for (first, one, *_), (second, other, *_) in combinations(sure, 2):
            if _apart(one.landmarks, other.landmarks) < _SAME_PLACE_SPANS:
                doubtful |= {first, second}
        for track, sighting, likeness in found:
            if track not in doubtful:
                track.sighting, track.likeness, track.last_seen = sighting, likeness, stamp
        return [sighting for track, sighting, *_ in found if track in doubtful]

    def _start(self, camera: Camera, picture: Picture, stamp: float, sighting: Sighting) -> None:
        landmarks = sighting.landmarks
        if sighting.logit < _LOGIT_TO_START or not _plausible(camera, landmarks):
            return
        if self._occupied(landmarks, stamp):
            return
        # A track that was waiting for its face in this place has lost it for good.
        self.alive = [
            track
            for track in self.alive
            if _apart(track.sighting.landmarks, landmarks) >= _SAME_PLACE_SPANS
        ]
        if len(self.alive) < self._most:
            likeness = Likeness.of(camera, picture, landmarks)
            self.alive.append(Track(self._new_id(stamp), sighting, likeness, stamp))

    def _occupied(self, landmarks: Array, stamp: float) -> bool:
        return any(
            track.last_seen == stamp
            and _apart(track.sighting.landmarks, landmarks) < _SAME_PLACE_SPANS
            for track in self.alive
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
