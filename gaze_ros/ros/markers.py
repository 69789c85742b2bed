"""Rays for rviz, and what every drawing shares."""

import math
from collections.abc import Iterable

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from gaze_ros.core.arrays import Array
from gaze_ros.core.samples import GazeRay
from gaze_ros.ros.conversion import point_message
from gaze_ros.vision.drawing import INVALID_RGB, VALID_RGB

_LENGTH = 0.6


class Drawing:
    """Markers that replace the last ones, and vanish if their node stops."""

    def __init__(self, header: Header, namespace: str) -> None:
        self._header, self._namespace = header, namespace
        self._markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(
        self, kind: int, size: Iterable[float], colour: Iterable[float], alpha: float = 1.0
    ) -> Marker:
        """A marker, for the caller to place."""
        (x, y, z), (r, g, b) = map(float, size), map(float, colour)
        marker = Marker(
            header=self._header,
            ns=self._namespace,
            id=len(self._markers),
            type=kind,
            scale=Vector3(x=x, y=y, z=z),
            color=ColorRGBA(r=r, g=g, b=b, a=alpha),
            lifetime=Duration(sec=1),
        )
        self._markers.append(marker)
        return marker

    def text(self, words: str, position: Array, height: float, colour: Iterable[float]) -> None:
        """A label."""
        label = self.add(Marker.TEXT_VIEW_FACING, (0, 0, height), colour)
        label.text, label.pose.position = words, point_message(position)

    def message(self) -> MarkerArray:
        """All that was added."""
        return MarkerArray(markers=self._markers)


def ray_markers(
    header: Header, rays: Iterable[GazeRay], up: Iterable[float] = (0, -1, 0)
) -> MarkerArray:
    """For each person a dot and their id; for a valid ray also an arrow and its cone."""
    drawing = Drawing(header, "gaze")
    for ray in rays:
        colour = [channel / 255 for channel in (VALID_RGB if ray.valid else INVALID_RGB)]
        drawing.add(Marker.SPHERE, (0.04,) * 3, colour).pose.position = point_message(ray.origin)
        drawing.text(ray.id, ray.origin + [0.1 * part for part in up], 0.05, colour)
        if ray.valid:
            ends = [point_message(ray.origin + reach * ray.direction) for reach in (0, _LENGTH)]
            drawing.add(Marker.ARROW, (0.008, 0.025, 0.04), colour).points = ends
            # An arrow that is all head, pointing back at the eyes, is a cone.
            width = 2 * _LENGTH * math.tan(ray.sigma)
            drawing.add(Marker.ARROW, (1e-4, width, _LENGTH), colour, 0.2).points = ends[::-1]
    return drawing.message()
