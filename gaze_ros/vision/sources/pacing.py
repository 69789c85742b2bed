"""Playing a stored source as if it were a camera."""

import time
from contextlib import closing
from dataclasses import replace

from gaze_ros.vision.sources.frame import Frames, Source

_STILL_PERIOD_S, _STILL_REPEATS = 1 / 15, 30
_LONGEST_PAUSE_S = 2.0


class Pace:
    """Waits between recorded stamps as long as the recording did, but for long pauses."""

    def __init__(self, speed: float = 1.0) -> None:
        self._speed = speed
        self._last: tuple[float, float] | None = None

    def wait_for(self, stamp: float) -> None:
        """Return when this stamp is due. Lost time is not made up in a burst."""
        due = now = time.monotonic()
        if self._last:
            step = min(max(stamp - self._last[0], 0), _LONGEST_PAUSE_S) / self._speed
            due = max(self._last[1] + step, now)
        time.sleep(due - now)
        self._last = stamp, due


def paced(source: Source, speed: float = 1.0) -> Source:
    """Frames at their own rate. Each still shows for two seconds.

    A ROS stamp is kept; any other becomes the time at which its frame is shown.
    """

    def frames() -> Frames:
        pace, shown = Pace(speed), 0
        with closing(source.frames):
            for frame in source.frames:
                for _ in range(_STILL_REPEATS if source.stills else 1):
                    pace.wait_for(shown * _STILL_PERIOD_S if source.stills else frame.stamp)
                    yield replace(frame, stamp=time.time()) if frame.stamp_ns is None else frame
                    shown += 1

    return source if source.live else replace(source, frames=frames())
