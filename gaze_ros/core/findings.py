"""What one of the doctor's checks finds."""

from collections.abc import Callable
from dataclasses import dataclass

from gaze_ros.core.errors import GazeRosError


class NotApplicable(Exception):  # noqa: N818
    """Raised by a check that has nothing to look at."""


@dataclass(frozen=True)
class Finding:
    """`status` is ok, failed or skipped. A failure's message holds its remedy."""

    check: str
    status: str
    message: str

    @classmethod
    def of(cls, name: str, check: Callable[[], str]) -> "Finding":
        """A check returns what it saw, or raises."""
        try:
            return cls(name, "ok", check())
        except NotApplicable as reason:
            return cls(name, "skipped", str(reason))
        except GazeRosError as error:
            return cls(name, "failed", str(error))
