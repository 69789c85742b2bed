"""Video files, with their own time stamps and rotation."""

from pathlib import Path
from typing import Any

import av
import numpy as np

from gaze_ros.core.errors import InputError
from gaze_ros.vision.sources.frame import Frame, Frames, Source

_MISSING_END_S = 1.0


def open_video(path: Path) -> Source:
    """Any file that FFmpeg reads."""
    try:
        # An absolute path is never taken for a URL, and a playlist may name only files.
        container = av.open(str(path.resolve()), options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        raise _damaged(path, error.strerror) from error
    if not container.streams.video or container.format.name == "tty":
        raise _damaged(path, "it has no pictures")
    stream = container.streams.video[0]
    index: Any = getattr(stream, "index_entries", ())
    if len(index) and index[-1].pos + index[-1].size > path.stat().st_size:
        raise _damaged(path, "its end is missing")
    return Source(_frames(path, container, stream), stream.frames or None)


def _frames(path: Path, container: Any, stream: Any) -> Frames:
    period = 1 / float(stream.guessed_rate or 30)
    converter = av.video.reformatter.VideoReformatter()
    count, end = 0, 0.0
    with container:
        try:
            for packet in container.demux():
                if packet.is_corrupt:
                    raise _damaged(path, f"it breaks off at frame {count}")
                if packet.pts is not None:
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                for picture in packet.decode() if packet.stream is stream else ():
                    rgb = converter.reformat(picture, format="rgb24").to_ndarray()
                    if picture.rotation:
                        rgb = np.ascontiguousarray(np.rot90(rgb, round(picture.rotation / 90)))
                    stamp = count * period if picture.time is None else picture.time
                    yield Frame(rgb, stamp, str(path), count)
                    count += 1
        except av.FFmpegError as error:
            raise _damaged(path, f"at frame {count}: {error.strerror}") from error
        if not count or 0 < end < (container.duration or 0) / av.time_base - _MISSING_END_S:
            raise _damaged(path, f"it ends early, at frame {count}")


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is not a whole video ({cause}): copy or export it again")
