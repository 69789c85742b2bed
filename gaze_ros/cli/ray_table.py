"""The CSV of rays that `track` and `export` write."""

import csv
import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gaze_ros.core.files import replacing
from gaze_ros.core.samples import GazeRay
from gaze_ros.core.tables import as_text

_COLUMNS = (
    *("source", "frame", "time_s", "face", "origin_x", "origin_y", "origin_z"),
    *("dir_x", "dir_y", "dir_z", "sigma_deg", "valid", "depth_source"),
)


class RayTable:
    """Its header comes with the first frame, so that bad input prints nothing."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._rows = file, csv.writer(file, lineterminator="\n")
        self.started = False

    def add(self, source: str, frame: int, rays: Iterable[GazeRay]) -> None:
        """A row for each ray."""
        if not self.started:
            self._rows.writerow(_COLUMNS)
            self.started = True
        self._rows.writerows([as_text(source), frame, *_cells(ray)] for ray in rays)
        self._file.flush()


@contextmanager
def writing_rays(path: Path | None) -> Iterator[RayTable]:
    """To a file that appears once it is whole, or else to standard output."""
    if path is None:
        yield RayTable(sys.stdout)
        return
    with (
        replacing(path) as scratch,
        scratch.open("w", newline="", encoding="utf-8", errors="surrogateescape") as file,
    ):
        yield RayTable(file)


def _cells(ray: GazeRay) -> list[object]:
    return [
        f"{ray.stamp:.6f}",
        as_text(ray.id),
        *(f"{value:.4f}" for value in ray.origin),
        *(f"{value:.6f}" for value in ray.direction),
        f"{math.degrees(ray.sigma):.2f}",
        int(ray.valid),
        ray.depth_source,
    ]
