"""Our stand-in messages, and our bags' definitions, against upstream's type hashes."""

import json
import sys
from importlib import import_module
from pathlib import Path

from rclpy.serialization import serialize_message
from support import read_csv

from gaze_ros.core.bags import reading
from gaze_ros.ros.bag_writer import BagWriter

STAND_INS = sorted((Path(__file__).parents[2] / "tools/interfaces").glob("*/*/*.*"))
NAMES = ["/".join((*path.parts[-3:-1], path.stem)) for path in STAND_INS]
MESSAGES = [name for name in NAMES if "/msg/" in name]


def built_hash(name):
    hashes = json.loads(Path(sys.prefix, "share", f"{name}.json").read_text())["type_hashes"]
    return next(entry["hash_string"] for entry in hashes if entry["type_name"] == name)


def test_stand_ins_have_upstreams_hashes(shared):
    upstream = {row["type"]: row["hash"] for row in read_csv(shared / "reference/type-hashes.csv")}
    assert NAMES and [built_hash(name) for name in NAMES] == [upstream[name] for name in NAMES]


def test_bags_describe_each_type_as_it_was_built(tmp_path):
    bag = BagWriter(tmp_path / "bag")
    for name in MESSAGES:
        package, _, message = name.split("/")
        kind = getattr(import_module(f"{package}.msg"), message)
        bag.write(f"/{message}", kind, 1, serialize_message(kind()))
    bag.close()
    with reading(tmp_path / "bag") as reader:
        stored = {connection.msgtype: connection.digest for connection in reader.connections}
    assert stored == {name: built_hash(name) for name in MESSAGES}
