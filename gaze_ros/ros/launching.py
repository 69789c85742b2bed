"""Turning `wiring`'s applications into launch descriptions. Only launch files import this."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from gaze_ros.core.resources import CONFIG
from gaze_ros.ros.transport import transport_environment
from gaze_ros.ros.wiring import Arguments, Given, Start, is_on
from launch import LaunchDescription

_SWITCH = ["true", "false", "True", "False"]


def describe(
    arguments: Arguments,
    application: Callable[[Given], list[Start]],
    view: str,
    remappings: Sequence[tuple[str, str]] = (),
) -> Any:
    """`view` is the file in config/ for rviz."""

    def actions(context: Any) -> list[Any]:
        given = {name: LaunchConfiguration(name).perform(context) for name in arguments}
        rviz, clock = is_on(given, "rviz"), {"use_sim_time": bool(given["bag"])}
        shared: list[Any] = [clock]
        if given["params_file"]:
            shared.append(str(Path(given["params_file"]).expanduser().resolve(strict=True)))
        namespace = given["namespace"] or None
        nodes = [
            Node(
                package="gaze_ros",
                executable=f"{start.node}_node",
                name=start.name,
                namespace=namespace,
                remappings=[*remappings, *start.remappings],
                parameters=[*shared, *({name: _typed(v)} for name, v in start.given.items())],
                output="screen",
                on_exit=None if rviz and start.node == "player" else partial(_ended, start),
                respawn=start.restarts,
                respawn_delay=1.0,
            )
            for start in application(given)
        ]
        if rviz:
            look = ["-d", str(CONFIG / view)]
            nodes.append(
                Node(
                    package="rviz2",
                    executable="rviz2",
                    namespace=namespace,
                    remappings=list(remappings),
                    arguments=look,
                    parameters=[clock],
                )
            )
        return nodes

    declared = [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=description,
            choices=_SWITCH if default in _SWITCH else None,
        )
        for name, (default, description) in arguments.items()
    ]
    transport = [SetEnvironmentVariable(*pair) for pair in transport_environment().items()]
    return LaunchDescription([*declared, *transport, OpaqueFunction(function=actions)])


def _ended(start: Start, event: Any, _: Any) -> Any:
    """A node that has finished, or has refused its settings, ends the launch."""
    return None if start.restarts and event.returncode not in (0, 2) else Shutdown()


def _typed(value: object) -> Any:
    """Launch would read text as YAML, and make a mapping of `Hello: welcome`."""
    return ParameterValue(value, value_type=type(value))
