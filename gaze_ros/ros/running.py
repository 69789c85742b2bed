"""Starting and stopping a node's process."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import SubscriptionEventCallbacks

from gaze_ros.core.errors import GazeRosError, InputError
from gaze_ros.ros.transport import prepare_for_pictures

_WAKE_S = 0.2


class Finished(Exception):  # noqa: N818
    """Raised in a callback by a node whose work is done."""


class LeanNode(Node):
    """A node for fast streams, without rclpy's warnings of mismatched QoS, which `Input` gives.

    The executor goes through every such handler, in Python, each time that it waits.
    """

    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, **{"event_callbacks": events, **options})

    def create_subscription(self, *arguments: Any, **options: Any) -> Any:
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*arguments, **{"event_callbacks": events, **options})


def now(node: Node) -> float:
    """The node's time, in seconds."""
    return float(node.get_clock().now().nanoseconds / 1e9)


def simulated_time(node: Node) -> bool:
    """Whether that comes from /clock, as in a replay."""
    return bool(node.get_parameter("use_sim_time").value)


def check_fresh(node: Node, stamp: float, within: float) -> None:
    """Refuse a live message that is old, as one from a bag is."""
    if abs(now(node) - stamp) > within and not simulated_time(node):
        raise InputError("its stamps are stale: check the machines' clocks, or replay with bag:=")


def run(make_node: Callable[[], Node]) -> None:
    """Spin a node until Ctrl-C, then `close` it. A user's error is one line and exit status 2."""
    prepare_for_pictures()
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
            # Not in `destroy_node`, which rclpy also calls on a node that failed to start.
            if hasattr(node, "close"):
                node.close()
            executor.shutdown()
            node.destroy_node()
    except (GazeRosError, OSError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        # An exiting interpreter drops our handler, and Ctrl-C would then make this a crash.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        rclpy.try_shutdown()
