"""Tells a robot where a person is looking."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaze_ros.core.camera import Camera
    from gaze_ros.core.camera_file import read_camera
    from gaze_ros.core.errors import GazeRosError
    from gaze_ros.core.profile import Profile
    from gaze_ros.core.samples import GazeRay
    from gaze_ros.vision.tracker import GazeTracker
    from gaze_ros.xr.tracker import XRGazeTracker

__all__ = [
    "Camera",
    "GazeRay",
    "GazeRosError",
    "GazeTracker",
    "Profile",
    "XRGazeTracker",
    "read_camera",
]

# Imported on first use, so that a process loads only the libraries of the parts that it runs.
_HOMES = {
    "Camera": "core.camera",
    "GazeRay": "core.samples",
    "GazeRosError": "core.errors",
    "GazeTracker": "vision.tracker",
    "Profile": "core.profile",
    "XRGazeTracker": "xr.tracker",
    "read_camera": "core.camera_file",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
