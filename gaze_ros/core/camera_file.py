"""Camera files: ROS's calibrator's, OpenCV's, or plain fx, fy, cx and cy."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from gaze_ros.core.camera import Camera
from gaze_ros.core.documents import Section, read_yaml
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import read_text

_SPELLINGS = {
    "matrix": ("camera_matrix", "cameramatrix", "k"),
    "distortion": (
        *("distortion", "distortion_coefficients", "distcoeffs", "dist_coeffs", "dist_coeff"),
        *("cam_distortion", "d"),
    ),
    "width": ("width", "image_width", "xres"),
    "height": ("height", "image_height", "yres"),
}
_PLAIN_KEYS = ("fx", "fy", "cx", "cy", "camera_name", "distortion_model", *_SPELLINGS)
_MODELS = ("plumb_bob", "rational_polynomial", "")


@dataclass(frozen=True)
class CameraFile:
    """A calibration that may not say what size of picture it is for, as OpenCV's often do not."""

    path: Path
    camera: Camera
    states_size: bool

    @classmethod
    def read(cls, path: Path) -> CameraFile:
        """From YAML, JSON or OpenCV's XML."""
        raw = _read_xml(path) if path.suffix.lower() == ".xml" else read_yaml(path)
        usual = {spelling: name for name, known in _SPELLINGS.items() for spelling in known}
        entries = {usual.get(key.lower(), key.lower()): v for key, v in raw.entries.items()}
        section = Section(raw.where, entries)
        if "matrix" in entries:
            fx, _, cx, _, fy, cy, *_ = section.numbers("matrix", 9).tolist()
        else:
            section.allow(_PLAIN_KEYS)
            fx, fy, cx, cy = map(section.number, ("fx", "fy", "cx", "cy"))
        states_size = "width" in entries or "height" in entries
        size = map(section.number, ("width", "height")) if states_size else (2 * cx + 1, 2 * cy + 1)
        width, height = map(round, size)
        distortion = tuple(section.numbers("distortion")) if "distortion" in entries else ()
        try:
            check_distortion_model(entries.get("distortion_model", ""))
            return cls(path, Camera(fx, fy, cx, cy, width, height, distortion), states_size)
        except InputError as error:
            raise section.error(str(error)) from error

    def for_size(self, width: int, height: int) -> Camera:
        """The camera, if the calibration fits pictures of this size."""
        c = self.camera
        # With no stated size, the principal point must at least be near the middle.
        slack = 0 if self.states_size else 0.15
        if abs(c.width - width) > slack * width or abs(c.height - height) > slack * height:
            raise InputError(
                f"{self.path} is for pictures of {'' if self.states_size else 'about '}{c.width}x"
                f"{c.height}, but these are {width}x{height}: calibrate at this resolution"
            )
        return Camera(c.fx, c.fy, c.cx, c.cy, width, height, c.distortion)


def read_camera(path: str | Path, size: tuple[int, int] | None = None) -> Camera:
    """The camera in a file. `size` is (width, height), for a file that does not state it."""
    file = CameraFile.read(Path(path))
    if size is None and not file.states_size:
        raise InputError(f"{path} does not state its pictures' size: pass size=(width, height)")
    return file.for_size(*size) if size else file.camera


def check_distortion_model(name: str) -> None:
    """Refuse a lens model whose coefficients would be misread."""
    if name not in _MODELS:
        raise InputError(f"the distortion model is {name}: rectify the pictures, or use plumb_bob")


def _read_xml(path: Path) -> Section:
    try:
        root = ElementTree.fromstring(read_text(path, limit_mb=1).lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not XML ({error}): save it again from OpenCV") from error
    values = {node.tag: (node.findtext("data") or node.text or "").split() for node in root}
    return Section(str(path), values)
