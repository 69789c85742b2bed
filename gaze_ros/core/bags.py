"""Opening a rosbag, without ROS."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from gaze_ros.core.errors import InputError

_DAMAGE = (
    AnyReaderError,
    rosbag1.ReaderError,
    rosbag2.ReaderError,
    SerdeError,
    apsw.Error,
    OSError,
)


@contextmanager
def reading(path: Path) -> Iterator[Any]:
    """An open bag: a folder, or one MCAP, SQLite or ROS 1 file."""
    try:
        for journal in path.glob("*.db3-journal"):  # Its writer was killed: a read rolls it back.
            with closing(apsw.Connection(str(journal).removesuffix("-journal"))) as database:
                database.execute("SELECT count(*) FROM topics").fetchall()
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_JAZZY)) as reader:
            yield reader
    except _DAMAGE as error:
        raise InputError(
            f"{path} is not a whole bag ({error}): copy it again, or try `ros2 bag reindex`"
        ) from error
