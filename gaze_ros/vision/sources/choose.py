"""From what the user typed to a source, and to each frame's camera."""

import logging
from pathlib import Path

from gaze_ros.core.camera import ASSUMED_FIELD_DEG, Camera
from gaze_ros.core.camera_file import CameraFile
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import is_bag
from gaze_ros.vision.pictures import PICTURE_SUFFIXES, read_picture
from gaze_ros.vision.sources.frame import Frame, Source

_log = logging.getLogger(__name__)


def is_webcam(name: str) -> bool:
    """Whether this is a webcam's index, and not a file's name."""
    return name.isdecimal() and not Path(name).exists()


def open_source(name: str, topic: str = "") -> Source:
    """A picture, folder, video, webcam index, `realsense`, RealSense recording or rosbag.

    `topic` chooses the colour topic of a rosbag that has several.
    """
    # Each kind imports its own libraries, which are slow to load or optional.
    path = Path(name).expanduser()
    if name == "realsense":
        from gaze_ros.vision.sources.realsense import open_realsense

        return open_realsense()
    if is_webcam(name):
        from gaze_ros.vision.sources.webcam import open_webcam

        return open_webcam(int(name))
    if not name or not path.exists():
        raise InputError(f"{name!r} does not exist: give a file, a folder, a webcam or `realsense`")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{name} is empty: copy or record it again")
    if is_bag(path):
        from gaze_ros.vision.sources.bag import open_bag

        return open_bag(path, topic)
    if path.is_dir() or path.suffix.lower() in PICTURE_SUFFIXES:
        return _open_pictures(path)
    from gaze_ros.vision.sources.video import open_video

    return open_video(path)


def _open_pictures(path: Path) -> Source:
    files = [path]
    if path.is_dir():
        files = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in PICTURE_SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
    if not files:
        raise InputError(f"{path} holds no pictures: they end in {', '.join(PICTURE_SUFFIXES)}")
    frames = (Frame(read_picture(file), 0.0, str(file), index) for index, file in enumerate(files))
    return Source(frames, len(files), stills=True)


class Intrinsics:
    """Each frame's camera: from the user's file, else from the source, else assumed."""

    def __init__(self, camera_file: Path | None) -> None:
        self._file = CameraFile.read(camera_file) if camera_file else None
        self.assumed = False

    def __call__(self, frame: Frame) -> Camera:
        if self._file:
            return self._file.for_size(*frame.size)
        if frame.camera:
            return frame.camera
        if not self.assumed:
            self.assumed = True
            _log.warning(
                "no intrinsics: assuming a %g° horizontal field of view. "
                "Give a camera file for true distances and directions",
                ASSUMED_FIELD_DEG,
            )
        return Camera.from_field(*frame.size)
