"""What every source yields."""

from collections.abc import Generator
from dataclasses import dataclass

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture, with its aligned depth and its intrinsics where the source has them."""

    rgb: Picture
    stamp: float
    source: str
    index: int
    depth: Array | None = None
    camera: Camera | None = None
    frame_id: str = ""
    stamp_ns: int | None = None
    """The exact stamp, where it came from a ROS header."""

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)."""
        return self.rgb.shape[1], self.rgb.shape[0]


Frames = Generator[Frame, None, None]


@dataclass(frozen=True)
class Source:
    """A stream of frames. Closing `frames` releases the file or device."""

    frames: Frames
    count: int | None = None
    live: bool = False
    stills: bool = False
    """Whether each picture stands alone."""
