"""Scene files: see docs/files.md."""

from collections import Counter
from pathlib import Path

import numpy as np
from transforms3d.euler import euler2mat

from gaze_ros.core.documents import Section, read_yaml
from gaze_ros.core.samples import SHAPES, SceneObject
from gaze_ros.core.transforms import rigid
from gaze_ros.intent.scene import MOST_OBJECTS

FORMAT_VERSION = 1
_FURTHEST, _LARGEST, _WIDEST_GRASP = 20.0, 5.0, 0.5
_SPOT_SIZE, _CUBE_SIZE = (0.1, 0.1, 0.002), (0.06, 0.06, 0.06)
_SOLID = ("name", "shape", "position", "rpy_deg", "size")


def read_scene(path: Path) -> tuple[str, list[SceneObject]]:
    """The frame that the file names, if any, and everything in it."""
    file = read_yaml(path)
    file.check_version(FORMAT_VERSION)
    file.allow(("version", "frame", "objects", "spots", "obstacles", "cube"))
    spots = [_spot(entry) for entry in file.sections("spots", "spot")]
    names = [spot.name for spot in spots]
    things = [_object(entry, names) for entry in file.sections("objects", "object")] + spots
    for entry in file.sections("obstacles", "obstacle"):
        entry.allow(_SOLID)
        things.append(_thing(entry, "obstacle"))
    if "cube" in file.entries:
        entry = Section.of(f"{path}, cube", file.get("cube"))
        entry.allow(("position", "rpy_deg", "size"))
        things.append(_thing(entry, "cube", _CUBE_SIZE, name="cube"))
    if len(things) > MOST_OBJECTS:
        raise file.error(f"it lists {len(things)} things: keep to {MOST_OBJECTS}")
    for name, count in Counter(thing.name for thing in things).most_common(1):
        if count > 1:
            raise file.error(f"{count} things are called `{name}`: give each its own name")
    return file.text("frame", ""), things


def _spot(entry: Section) -> SceneObject:
    entry.allow(("name", "position", "size"))
    return _thing(entry, "spot", _SPOT_SIZE)


def _object(entry: Section, spots: list[str]) -> SceneObject:
    entry.allow((*_SOLID, "grasp_width", "place"))
    if (place := entry.text("place", "")) and place not in spots:
        raise entry.error(f"`place` is `{place}`, which is no spot: list it under `spots`")
    return _thing(entry, "object")


def _thing(
    entry: Section, role: str, usual_size: tuple[float, ...] = (), name: str | None = None
) -> SceneObject:
    given = entry.entries.keys()
    position = entry.numbers("position", 3)
    size = entry.numbers("size", 3) if "size" in given or not usual_size else np.array(usual_size)
    width = entry.number("grasp_width") if "grasp_width" in given else 0.0
    if np.abs(position).max() > _FURTHEST or size.max() > _LARGEST or width > _WIDEST_GRASP:
        raise entry.error("it is too far away or too large for a table: give metres")
    if size.min() <= 0 or width < 0:
        raise entry.error("`size` or `grasp_width` is not positive: give its extent in metres")
    shape = entry.text("shape", "box", SHAPES)
    round_sides = {"box": size[:1], "cylinder": size[:2], "sphere": size}[shape]
    if np.ptp(round_sides) > 1e-6:
        raise entry.error(f"a {shape} has one diameter: repeat it in `size`, or make this a box")
    angles = entry.numbers("rpy_deg", 3) if "rpy_deg" in given else np.zeros(3)
    return SceneObject(
        name=entry.text("name", name),
        pose=rigid(euler2mat(*np.radians(angles)), position),
        size=size,
        shape=shape,
        role=role,
        grasp_width=width,
        place=entry.text("place", ""),
    )
