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


def frames_for(source: Source, tracker: GazeTracker, intrinsics: Intrinsics) -> Iterator[Frame]:
    """Each frame, with the tracker made ready for it."""
    with closing(source.frames) as frames:
        for frame in frames:
            tracker.camera = intrinsics(frame)
            if source.stills:
                tracker.reset()
            yield frame


def tracked(
    source: Source, tracker: GazeTracker, intrinsics: Intrinsics
) -> Iterator[tuple[Frame, list[GazeRay]]]:
    """Each frame with its rays."""
    for frame in frames_for(source, tracker, intrinsics):
        yield frame, tracker.process(frame.rgb, frame.stamp, frame.depth)
