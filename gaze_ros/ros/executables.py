"""The nodes' executables. Each loads its node only when it runs, to name what is not installed."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module


def start(executable: str) -> None:
    """Run `gaze_node`, say, until Ctrl-C."""
    try:
        node = import_module(f"gaze_ros.ros.nodes.{executable.removesuffix('_node')}")
    except ImportError as error:
        remedy = "source ROS 2 and install what docs/ros.md lists, or run `make env`"
        print(f"{executable}: {error}: {remedy}", file=sys.stderr)
        sys.exit(2)
    sys.argv[0] = executable
    node.main()


def __getattr__(name: str) -> Callable[[], None]:
    """An entry point takes no argument, so each executable's name is one."""
    if not name.endswith("_node"):
        raise AttributeError(name)
    return partial(start, name)
