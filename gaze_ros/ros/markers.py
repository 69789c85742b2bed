"""Rays for rviz."""

import math
from collections.abc import Iterable

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from gaze_ros.core.samples import GazeRay
from gaze_ros.ros.conversion import point_message
from gaze_ros.vision.drawing import INVALID_RGB, VALID_RGB

_LENGTH = 0.6


def ray_markers(header: Header, rays: Iterable[GazeRay]) -> MarkerArray:
    """For each person a dot and their id; for a valid ray also an arrow and its cone."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(ray: GazeRay, kind: int, size: tuple[float, ...], alpha: float = 1.0) -> Marker:
        r, g, b = (channel / 255 for channel in (VALID_RGB if ray.valid else INVALID_RGB))
        marker = Marker(
            header=header,
            ns="gaze",
            id=len(markers),
            type=kind,
            scale=Vector3(x=size[0], y=size[1], z=size[2]),
            color=ColorRGBA(r=r, g=g, b=b, a=alpha),
            lifetime=Duration(sec=1),
        )
        markers.append(marker)
        return marker

    for ray in rays:
        add(ray, Marker.SPHERE, (0.04, 0.04, 0.04)).pose.position = point_message(ray.origin)
        label = add(ray, Marker.TEXT_VIEW_FACING, (0.0, 0.0, 0.05))
        label.text, label.pose.position = ray.id, point_message(ray.origin - (0, 0.1, 0))
        if ray.valid:
            ends = [point_message(ray.origin + reach * ray.direction) for reach in (0, _LENGTH)]
            add(ray, Marker.ARROW, (0.008, 0.025, 0.04)).points = ends
            # An arrow that is all head, pointing back at the eyes, is a cone.
            width = 2 * _LENGTH * math.tan(ray.sigma)
            add(ray, Marker.ARROW, (1e-4, width, _LENGTH), alpha=0.2).points = ends[::-1]
    return MarkerArray(markers=markers)
