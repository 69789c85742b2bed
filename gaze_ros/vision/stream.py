"""Tracking a whole source."""

from collections.abc import Iterator
from contextlib import closing

from gaze_ros.core.camera import Camera
from gaze_ros.core.samples import GazeRay
from gaze_ros.vision.sources.choose import Intrinsics
from gaze_ros.vision.sources.frame import Frame, Source
from gaze_ros.vision.tracker import GazeTracker, TrackerConfig


def waiting_tracker(config: TrackerConfig, name: str = "") -> GazeTracker:
    """A tracker with its networks loaded, whose camera the first frame will set."""
    return GazeTracker(Camera.from_field(1, 1), config, name=name)


def tracked(
    source: Source, tracker: GazeTracker, intrinsics: Intrinsics
) -> Iterator[tuple[Frame, list[GazeRay]]]:
    """Each frame with its rays."""
    with closing(source.frames) as frames:
        for frame in frames:
            tracker.camera = intrinsics(frame)
            if source.stills:
                tracker.reset()
            yield frame, tracker.process(frame.rgb, frame.stamp, frame.depth)
