"""Writing a video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
from PIL import Image, ImageOps

from gaze_ros.core.arrays import Picture
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing

_SUFFIXES = (".mp4", ".mkv", ".mov")
_TICK = Fraction(1, 1000)
_LONGEST_PAUSE_S = 1.0


def check_video_name(path: Path) -> None:
    """Refuse a kind of file that cannot be written."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot write the video {path}: end its name in {', '.join(_SUFFIXES)}")


@contextmanager
def writing_video(path: Path) -> Iterator[Callable[[Picture, float], None]]:
    """Yields `add(rgb, stamp)`. Later pictures are fitted into the first one's size."""
    check_video_name(path)
    with replacing(path) as scratch, av.open(str(scratch), "w") as container:
        stream = container.add_stream("h264", rate=30, options={"preset": "veryfast"})
        codec = stream.codec_context
        codec.time_base = _TICK
        last, position = None, 0.0

        def add(rgb: Picture, stamp: float) -> None:
            nonlocal last, position
            if last is None:
                codec.height, codec.width = (side + side % 2 for side in rgb.shape[:2])
            else:
                step = stamp - last
                position += max(step, 0.002) if 0 < step < _LONGEST_PAUSE_S else _LONGEST_PAUSE_S
            last = stamp
            if rgb.shape[:2] == (codec.height, codec.width):
                frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            else:
                size = codec.width, codec.height
                frame = av.VideoFrame.from_image(ImageOps.pad(Image.fromarray(rgb), size))
            frame.pts, frame.time_base = round(position / _TICK), _TICK
            container.mux(stream.encode(frame))

        yield add
        container.mux(stream.encode())
