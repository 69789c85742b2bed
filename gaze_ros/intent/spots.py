"""The spots of a personal calibration, and gathering one look at each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TextIO

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.documents import Section, read_yaml
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import angles_from_direction, frame_along
from gaze_ros.core.samples import GazeRay
from gaze_ros.intent.personal_calibration import LEAST_LOOKS, Looks

FORMAT_VERSION = 1
MOST_SPOTS = 50
_FURTHEST = 20.0
_SECONDS_EACH = 2.2
_FINDING_SHARE = 0.4
_LEAST_FRAMES = 3
_LEAD_IN_S = 3.0


@dataclass(frozen=True)
class Spot:
    """Where to look, in the camera's optical frame, and when, in seconds from the start."""

    name: str
    position: Array
    start: float
    end: float

    def is_settled(self, elapsed: float) -> bool:
        """Whether the eyes have had time to find it, and are still due to be on it."""
        return self.start + _FINDING_SHARE * (self.end - self.start) <= elapsed < self.end


def read_spots(path: Path) -> list[Spot]:
    """A spots file: see docs/calibration.md."""
    file = read_yaml(path)
    file.check_version(FORMAT_VERSION)
    file.allow(("version", "seconds_each", "spots"))
    each = file.number("seconds_each") if "seconds_each" in file.entries else _SECONDS_EACH
    entries = file.get("spots")
    if not isinstance(entries, list) or not LEAST_LOOKS <= len(entries) <= MOST_SPOTS:
        raise file.error(f"list {LEAST_LOOKS} to {MOST_SPOTS} spots under `spots`")
    if not 0.5 <= each <= 30:
        raise file.error(f"seconds_each is {each:g}: use 0.5 to 30")
    spots: list[Spot] = []
    for number, entry in enumerate(entries, start=1):
        section = Section.of(f"{path}, spot {number}", entry)
        section.allow(("name", "position", "start_s"))
        position = section.numbers("position", 3)
        if np.linalg.norm(position) > _FURTHEST:
            raise section.error(f"it is over {_FURTHEST:g} m from the camera: give metres")
        start = section.number("start_s") if "start_s" in entry else spots[-1].end if spots else 0.0
        spots.append(Spot(str(entry.get("name", number)), position, start, start + each))
    if any(later.start < earlier.end - 1e-6 for earlier, later in pairwise(spots)):
        raise file.error("two looks overlap in time: raise start_s, or lower seconds_each")
    return spots


class LookGatherer:
    """Collects one person's rays while they look at each spot in turn."""

    def __init__(self, spots: Sequence[Spot], face_id: str | None = None) -> None:
        """With no `face_id`, it takes the first person, who must be alone."""
        self._spots, self._face_id = spots, face_id
        self._rows: list[list[Array]] = [[] for _ in spots]

    def add(self, elapsed: float, rays: Sequence[GazeRay]) -> None:
        """One frame's uncalibrated rays, `elapsed` seconds after the start."""
        if self._face_id is None and len(rays) > 1:
            raise InputError(
                f"{[r.id for r in rays]} are in view: be alone, or in a file choose with --face"
            )
        if self._face_id is None and rays:
            self._face_id = rays[0].id
        for ray in (ray for ray in rays if ray.id == self._face_id and ray.valid):
            for spot, rows in zip(self._spots, self._rows, strict=True):
                if spot.is_settled(elapsed):
                    right = ray.face.camera_from_head[:, 0] if ray.face else (1, 0, 0)
                    directions = np.array([ray.raw_direction, spot.position - ray.origin])
                    angles = angles_from_direction(directions @ frame_along(ray.origin, right))
                    rows.append(np.append(angles, ray.sigma))

    def looks(self) -> tuple[list[Spot], Looks]:
        """The spots that were looked at for long enough, and the median look at each."""
        seen = [k for k, rows in enumerate(self._rows) if len(rows) >= _LEAST_FRAMES]
        medians = np.array([np.median(self._rows[k], axis=0) for k in seen]).reshape(-1, 5)
        return [self._spots[k] for k in seen], Looks(medians[:, :2], medians[:, 2:4], medians[:, 4])


class Prompter:
    """Times the looks from the first frame and, for a live person, announces each."""

    def __init__(self, spots: Sequence[Spot], terminal: TextIO | None) -> None:
        self._terminal, self._unprompted = terminal, list(spots) if terminal else []
        self._start: float | None = None
        if terminal:
            order = ", ".join(spot.name for spot in spots)
            print(f"At each beep, look at the next of: {order}.", file=terminal)

    def elapsed(self, stamp: float) -> float:
        """The time since the first look began."""
        if self._start is None:
            self._start = stamp + (_LEAD_IN_S if self._terminal else 0)
        if self._unprompted and stamp - self._start >= self._unprompted[0].start:
            print(f"\aLook at: {self._unprompted.pop(0).name}", file=self._terminal, flush=True)
        return stamp - self._start
