"""ROS parameters, derived from a config class."""

from dataclasses import fields
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node

from gaze_ros.core.config import Config
from gaze_ros.core.errors import InputError

Settings = TypeVar("Settings", bound=Config)


def declare_config(node: Node, kind: type[Settings]) -> Settings:
    """Declare a read-only parameter for each field, and return their values."""
    values = {}
    for entry in fields(kind):
        within, choices = entry.metadata["within"], entry.metadata["choices"]
        descriptor = ParameterDescriptor(
            description=entry.metadata["description"],
            additional_constraints=f"one of {', '.join(choices)}" if choices else "",
            read_only=True,
            # YAML reads `1` as an integer, also where a float or a name is meant.
            dynamic_typing=True,
        )
        if within and isinstance(entry.default, float):
            low, high = map(float, within)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        elif within:
            descriptor.integer_range = [IntegerRange(from_value=within[0], to_value=within[1])]
        try:
            value = node.declare_parameter(entry.name, entry.default, descriptor).value
        except InvalidParameterValueException as error:
            raise InputError(
                f"{entry.name} is out of range: use {within[0]} to {within[1]}"
            ) from error
        values[entry.name] = _as_type(entry.name, value, type(entry.default))
    return kind(**values)


def _as_type(name: str, value: Any, wanted: Any) -> Any:
    if type(value) is wanted or (type(value) is int and wanted in (float, str)):
        return wanted(value)
    raise InputError(f"{name} is {value!r}: give a value of type {wanted.__name__}")
