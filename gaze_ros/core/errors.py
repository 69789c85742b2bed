"""Errors that a user can mend. Each message is one line, with the cause and the remedy."""

import importlib
from types import ModuleType


class GazeRosError(Exception):
    """The base of every error that is reported to the user without a traceback."""


class InputError(GazeRosError, ValueError):
    """A file, message or argument cannot be used."""


class DeviceError(GazeRosError):
    """A camera or accelerator is absent or has stopped."""


class MissingExtraError(GazeRosError, ImportError):
    """An optional library is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{module} cannot be imported ({error}): "
            f"run `pip install '.[{extra}]'` in the gaze_ros checkout"
        ) from error
