"""std_srvs/Trigger services."""

from collections.abc import Callable

from rclpy.node import Node
from std_srvs.srv import Trigger

from gaze_ros.core.errors import GazeRosError


def offer(node: Node, name: str, action: Callable[[], str | None]) -> None:
    """The answer is what `action` returns, or the error that it raises."""

    def serve(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            response.success, response.message = True, action() or ""
        except GazeRosError as error:
            response.success, response.message = False, str(error)
        return response

    node.create_service(Trigger, name, serve)
