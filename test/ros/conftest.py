import time
from collections import defaultdict

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from std_srvs.srv import Trigger

from gaze_ros.ros.processes import local_graph

PATIENCE_S = 60


class Watch:
    """Real nodes in other processes, and what they publish."""

    def __init__(self, graph):
        self.graph, self.node, self.start = graph, graph.node, graph.start
        self.heard = defaultdict(list)
        self._clients = {}
        self.listen(DiagnosticArray, "/diagnostics")

    def kill(self, process):
        """As a crash would."""
        process.kill()
        process.wait()
        self.graph.processes.remove(process)

    def listen(self, kind, topic):
        self.node.create_subscription(kind, topic, self.heard[topic].append, 100)
        return self.heard[topic]

    def until(self, condition, meanwhile=lambda: None):
        deadline, next_turn = time.monotonic() + PATIENCE_S, 0
        while not (result := condition()):
            assert time.monotonic() < deadline, {
                s.name: s.message for array in self.heard["/diagnostics"] for s in array.status
            }
            if time.monotonic() > next_turn:
                meanwhile()
                next_turn = time.monotonic() + 0.05
            self.graph.spin()
        return result

    def wait(self, seconds, meanwhile=lambda: None):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, meanwhile)

    def call(self, service, meanwhile=lambda: None):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(Trigger, service)
        self.until(self._clients[service].service_is_ready, meanwhile)
        answer = self._clients[service].call_async(Trigger.Request())
        self.until(answer.done, meanwhile)
        return answer.result()

    def status(self, node):
        """The newest diagnostics of one node: its values, `message` and `level`."""
        for status in (s for array in self.heard["/diagnostics"][::-1] for s in array.status):
            if status.name == f"/{node}":
                values = {pair.key: pair.value for pair in status.values}
                return values | {"message": status.message, "level": status.level}
        return {"message": ""}

    def until_said(self, node, words, meanwhile=lambda: None):
        self.heard["/diagnostics"].clear()
        self.until(lambda: words in self.status(node)["message"], meanwhile)
        return self.status(node)


@pytest.fixture
def watch():
    with local_graph() as graph:
        yield Watch(graph)
    assert not [(p.args[2], p.returncode) for p in graph.processes if p.returncode not in (0, 2)]
