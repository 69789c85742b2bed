"""A node's entry on /diagnostics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node


@dataclass(frozen=True)
class Report:
    """Errors stop a node's work and warnings only worsen it. Blank ones are dropped."""

    errors: list[str]
    warnings: list[str] = field(default_factory=list)
    values: Mapping[str, object] = field(default_factory=dict)
    summary: str = "OK"
    """The message while there is no problem."""


def every(node: Node, period: float, callback: Callable[[], None]) -> None:
    """A timer that also runs while simulated time stands still."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Health:
    """Publishes a report each second, and logs each problem once."""

    def __init__(self, node: Node, report: Callable[[], Report]) -> None:
        self._node, self._report = node, report
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged: list[str] = []
        every(node, 1.0, self._publish)

    def _publish(self) -> None:
        report = self._report()
        problems = [problem for problem in report.errors + report.warnings if problem]
        for problem in problems:
            if problem not in self._logged:
                self._node.get_logger().warning(problem)
        self._logged = problems
        level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if any(report.errors) else level,
            name=self._node.get_fully_qualified_name(),
            message="; ".join(problems) or report.summary,
            hardware_id="gaze_ros",
            values=[KeyValue(key=key, value=str(value)) for key, value in report.values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
