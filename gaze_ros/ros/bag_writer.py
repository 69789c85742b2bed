"""Writing rclpy's messages to an MCAP rosbag, with no rosbag2 installation."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from gaze_ros.core.errors import InputError

_MSG_SPELLINGS = {"double": "float64", "float": "float32", "boolean": "bool", "octet": "byte"}


def type_name(kind: Any) -> str:
    """A message class's name in a bag."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


class BagWriter:
    """A new bag. It is whole once closed."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            raise InputError(f"{path} exists already: record into a new folder")
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._connections: dict[str, Any] = {}

    def write(self, topic: str, kind: Any, stamp_ns: int, serialised: bytes) -> None:
        """Add one message of the class `kind`."""
        if topic not in self._connections:
            self._learn(kind)
            self._connections[topic] = self._writer.add_connection(
                topic, type_name(kind), typestore=self._types
            )
        self._writer.write(self._connections[topic], stamp_ns, serialised)

    def close(self) -> None:
        """Write the index."""
        self._writer.close()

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
