"""Writing rclpy's messages to a rosbag, with no rosbag2 installation."""

import copy
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from gaze_ros.core.errors import DeviceError, InputError

_MSG_SPELLINGS = {"double": "float64", "float": "float32", "boolean": "bool", "octet": "byte"}


def type_name(kind: Any) -> str:
    """A message class's name in a bag."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


class BagWriter:
    """A new bag. It is SQLite, since that stays whole up to each `save` if its writer is killed."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            raise InputError(f"{path} exists already: record into a new folder")
        if set(str(path.resolve())) & set("?#%"):
            raise InputError(f"SQLite cannot name {path}: use a path without ?, # and %")
        self._path, self._types = path, get_typestore(Stores.ROS2_JAZZY)
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.SQLITE3)
        self._writer.open()
        self._connections: dict[str, Any] = {}
        self._database = self._writer.storage.conn
        # The file is then touched only during a save, and a slow disk does not hold that up.
        self._database.executescript("PRAGMA cache_spill = OFF; PRAGMA synchronous = OFF")

    def write(self, topic: str, kind: Any, stamp_ns: int, serialised: bytes) -> None:
        """Add one message of the class `kind`."""
        with self._on_disk():
            if topic not in self._connections:
                self._learn(kind)
                self._connections[topic] = self._writer.add_connection(
                    topic, type_name(kind), typestore=self._types
                )
            self._writer.write(self._connections[topic], stamp_ns, serialised)

    def save(self) -> None:
        """Make the bag whole as it is now, and go on."""
        with self._on_disk():
            self._database.commit()
            # rosbags writes metadata.yaml only as it closes, so a twin without the file closes.
            twin = copy.copy(self._writer)
            twin.storage = SimpleNamespace(path=twin.storage.path, close=lambda *_: None)
            twin.close()

    def close(self) -> None:
        """Save, for the last time."""
        with self._on_disk():
            self._writer.close()

    @contextmanager
    def _on_disk(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise DeviceError(
                f"cannot write {self._path} ({error}): free some space, and record into a new "
                "folder. What was saved before is whole"
            ) from error

    def _learn(self, kind: Any) -> None:
        """Describe a class by its own fields, so that the bag opens where it is not installed."""
        if type_name(kind) in self._types.fielddefs:
            return
        lines = []
        for name, declared in kind.get_fields_and_field_types().items():
            spelled = re.sub(r"^sequence<(.+)>$", r"\1[]", declared)
            base, bracket, size = spelled.partition("[")
            if "/" in base:
                package, _, nested = base.partition("/")
                self._learn(getattr(import_module(f"{package}.msg"), nested))
            lines.append(f"{_MSG_SPELLINGS.get(base, base)}{bracket}{size} {name}")
        self._types.register(get_types_from_msg("\n".join(lines), type_name(kind)))
