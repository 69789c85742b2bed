"""Frozen settings that carry their own ranges and descriptions, for ROS parameters and docs."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from gaze_ros.core.errors import InputError

Value = TypeVar("Value")


def setting(
    default: Value,
    description: str,
    *,
    within: tuple[float, float] | None = None,
    choices: tuple[Value, ...] | None = None,
) -> Value:
    """Declare one field of a `Config`."""
    metadata: dict[str, Any] = {"description": description, "within": within, "choices": choices}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Config:
    """The base of each component's settings. Construction checks every range."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            within, choices = entry.metadata["within"], entry.metadata["choices"]
            if within and not within[0] <= value <= within[1]:
                raise InputError(f"{entry.name} is {value}: use {within[0]} to {within[1]}")
            if choices and value not in choices:
                raise InputError(f"{entry.name} is {value!r}: use one of {list(choices)}")
