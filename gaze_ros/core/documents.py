"""The small YAML files that users write and keep."""

from __future__ import annotations

import difflib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import read_text


@dataclass(frozen=True)
class Section:
    """A mapping in a file. Every value is text until it is asked for as something else."""

    where: str
    entries: dict[str, Any]

    @classmethod
    def of(cls, where: str, value: object) -> Section:
        """Check that a parsed value is a mapping."""
        if not isinstance(value, dict):
            raise InputError(f"{where} holds no `key: value` lines: see docs/files.md")
        return cls(where, value)

    def allow(self, keys: Collection[str]) -> None:
        """Refuse any other key, and suggest the one that was meant."""
        for key in [key for key in self.entries if key not in keys]:
            meant = difflib.get_close_matches(key.lower(), keys, n=1)
            remedy = f"did you mean `{meant[0]}`?" if meant else f"use {', '.join(keys)}"
            raise self.error(f"`{key}` is not a known key: {remedy}")

    def check_version(self, newest: int) -> None:
        """Refuse a file from a later release. A file that states no version has version 1."""
        if "version" in self.entries and self.number("version") > newest:
            raise self.error("it comes from a newer gaze_ros: upgrade to read it")

    def get(self, key: str) -> Any:
        """A value that must be there."""
        if key not in self.entries:
            raise self.error(f"`{key}` is missing: add it")
        return self.entries[key]

    def numbers(self, key: str, count: int | None = None) -> Array:
        """Finite numbers, from a list or from an OpenCV or ROS matrix."""
        value = self.get(key)
        value = value.get("data", "") if isinstance(value, dict) else value
        try:
            array = np.array(value, dtype=float).ravel()
        except (TypeError, ValueError):
            array = np.array([np.nan])
        if not np.isfinite(array).all() or count not in (None, len(array)):
            wanted = "a number" if count == 1 else f"{count or 'a list of'} numbers"
            raise self.error(f"`{key}` is {value!r:.80}: give {wanted}, with decimal points")
        return array

    def number(self, key: str) -> float:
        """One finite number."""
        return float(self.numbers(key, 1)[0])

    def text(self, key: str, default: str | None = None, choices: Collection[str] = ()) -> str:
        """One piece of text. Without a `default` it must be there."""
        value = self.get(key) if default is None else self.entries.get(key, default)
        if not isinstance(value, str) or (not value.strip() and default != ""):
            raise self.error(f"`{key}` is {value!r:.80}: give a name")
        if choices and value.lower() not in choices:
            raise self.error(f"`{key}` is {value!r:.80}: use one of {', '.join(choices)}")
        return value.lower() if choices else value.strip()

    def sections(self, key: str, what: str) -> list[Section]:
        """A list of mappings, each of which describes one `what`. It may be absent."""
        entries = self.entries.get(key) or []
        if not isinstance(entries, list):
            raise self.error(f"`{key}` is no list: start each {what} with `- `")
        return [Section.of(f"{self.where}, {what} {n}", e) for n, e in enumerate(entries, start=1)]

    def error(self, message: str) -> InputError:
        """An error that names this place, and the line of the first key that it quotes."""
        lines, quoted = getattr(self.entries, "lines", {}), message.split("`")[1::2]
        line = next((lines[key] for key in quoted if key in lines), min(lines.values(), default=0))
        return InputError(f"{self.where}{f', line {line}' if line else ''}: {message}")


class _Mapping(dict[Any, Any]):
    lines: dict[str, int]


class _Loader(yaml.BaseLoader):
    """Leaves scalars as text, so `no` stays a name and `1e-3` can be a number."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                problem = f"`{key.value}` is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        mapping = _Mapping(super().construct_mapping(node, deep))
        mapping.lines = {key.value: key.start_mark.line + 1 for key, _ in node.value}
        return mapping


def read_yaml(path: Path) -> Section:
    """A YAML or JSON file."""
    # OpenCV starts its files with a directive that YAML does not allow.
    text = read_text(path, limit_mb=1).replace("%YAML:1.0", "", 1)
    text = text.replace("\xa0", " ")  # Text from a web page has spaces that YAML does not know.
    try:
        return Section.of(str(path), yaml.load(text, _Loader))
    except RecursionError as error:
        raise InputError(
            f"{path} is nested without end: check that it is the right file"
        ) from error
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "a character is not allowed"
        raise InputError(f"{path}{line}: {problem}: correct the YAML") from error
