"""Reading text, and writing a file so that a failure leaves the earlier one as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gaze_ros.core.errors import InputError


def read_text(path: Path, limit_mb: int = 1000) -> str:
    """A UTF-8 file, with or without a byte-order mark."""
    try:
        if path.stat().st_size > limit_mb * 1_000_000:
            raise InputError(f"{path} is over {limit_mb} MB: check that it is the right file")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}): check the path") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it again as UTF-8") from error


def check_writable(path: Path) -> None:
    """Refuse a path that cannot become a file."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: name a file in a folder that exists")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that becomes `path` if the block ends without an error."""
    check_writable(path)
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device, such as /dev/null, must be written and not replaced.
        return
    path = path.resolve()
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        scratch.touch()
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def is_bag(path: Path) -> bool:
    """Whether this is a rosbag or a RealSense recording, by its name."""
    return (path / "metadata.yaml").is_file() or path.suffix.lower() in (".bag", ".db3", ".mcap")
