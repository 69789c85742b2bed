"""Starting and stopping a node's process."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from gaze_ros.core.errors import GazeRosError
from gaze_ros.ros.transport import transport_environment

_WAKE_S = 0.2


class Finished(Exception):  # noqa: N818
    """Raised in a callback by a node whose work is done."""


def run(make_node: Callable[[], Node]) -> None:
    """Spin a node until Ctrl-C. An error that the user can mend is one line and exit status 2."""
    os.environ.update(transport_environment())
    cv2.setNumThreads(1)  # Its idle workers spin, on cores that the other nodes need.
    stops: list[int] = []
    # A flag, so that no callback is cut short and a second Ctrl-C cannot spoil a recording.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stops.append(received))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node, executor = make_node(), SingleThreadedExecutor()
        executor.add_node(node)
        try:
            with suppress(Finished):
                while not stops:
                    executor.spin_once(timeout_sec=_WAKE_S)
        finally:
            node.destroy_node()
    except (GazeRosError, OSError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        rclpy.try_shutdown()
