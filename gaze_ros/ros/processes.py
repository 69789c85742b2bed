"""Our nodes as child processes, for machines that have no `ros2 launch`."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor

from gaze_ros.ros.transport import prepare_for_pictures
from gaze_ros.ros.wiring import Start

# Domains above 101 share ports with the kernel's own; labs mostly use low numbers.
_PRIVATE_DOMAINS = range(60, 101)


class LocalGraph:
    """Nodes on this machine alone, and one more in this process that watches them."""

    def __init__(self, node: Any, executor: Any, environment: Mapping[str, str]) -> None:
        self.node, self.environment = node, environment
        self.processes: list[subprocess.Popen[bytes]] = []
        self._executor = executor

    def start(self, name: str, **parameters: object) -> "subprocess.Popen[bytes]":
        """Run `name`_node."""
        return self.run(Start(name, parameters))

    def run(self, start: Start) -> "subprocess.Popen[bytes]":
        """Run one node of an application."""
        command = [sys.executable, "-c", _STARTER.format(start.node), "--ros-args"]
        command += ["-r", f"{start.node}_node:__node:={start.name}"] if start.name else []
        for ours, theirs in start.remappings:
            command += ["-r", f"{ours}:={theirs}"]
        for key, value in start.given.items():
            command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False, default=str)}"]
        self.processes.append(subprocess.Popen(command, env=self.environment))
        return self.processes[-1]

    def spin(self, timeout: float = 0.05) -> None:
        """Serve the watching node for a moment."""
        self._executor.spin_once(timeout_sec=timeout)

    def stop(self) -> None:
        """Interrupt every node, and kill those that stay."""
        for process in self.processes:
            process.send_signal(signal.SIGINT)
        for process in self.processes:
            try:
                process.wait(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


_STARTER = "from gaze_ros.ros.executables import {}_node as run; run()"


@contextmanager
def local_graph() -> Iterator[LocalGraph]:
    """A graph in a ROS domain of its own, so that it cannot disturb a running robot."""
    free = [d for d in _PRIVATE_DOMAINS if str(d) != os.environ.get("ROS_DOMAIN_ID")]
    domain = free[os.getpid() % len(free)]
    prepare_for_pictures()
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    context = rclpy.Context()
    context.init(args=[], domain_id=domain)
    node, executor = (
        rclpy.create_node("watcher", context=context),
        SingleThreadedExecutor(context=context),
    )
    executor.add_node(node)
    graph = LocalGraph(node, executor, {**os.environ, "ROS_DOMAIN_ID": str(domain)})
    try:
        yield graph
    finally:
        graph.stop()
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()
