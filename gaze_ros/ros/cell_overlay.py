"""Drawing what the nodes publish onto the onlooker's view of the simulated cell."""

from collections.abc import Iterable

import cv2
import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.headers import transform_of
from gaze_ros.core.samples import GazeRay
from gaze_ros.core.transforms import inverse, moved
from gaze_ros.sim.cell import layout
from gaze_ros.vision.drawing import VALID_RGB, caption

_INSET_PX, _RAY_LENGTH = 200, 0.55


def overlaid(
    view: Picture,
    face: Picture | None,
    rays: Iterable[GazeRay],
    markers: Iterable[MarkerArray],
    words: str,
) -> Picture:
    """Rays and markers are in the arm's frame. `face` is `gaze/image`."""
    canvas = view.copy()
    for ray in (ray for ray in rays if ray.valid):
        _line(
            canvas,
            np.array([ray.origin + reach * ray.direction for reach in (0.03, _RAY_LENGTH)]),
            VALID_RGB,
        )
    for marker in (marker for array in markers for marker in array.markers):
        colour = [255 * part for part in (marker.color.r, marker.color.g, marker.color.b)]
        if marker.type == Marker.LINE_STRIP:
            _line(canvas, np.array([(p.x, p.y, p.z) for p in marker.points]), colour)
        elif marker.type == Marker.TEXT_VIEW_FACING and marker.text.endswith("%"):
            x, y = _pixels(transform_of(marker.pose)[None, :3, 3])[0].astype(int)
            cv2.putText(
                canvas, marker.text.split()[-1], (x - 14, y + 12), 0, 0.5, (20,) * 3, 1, cv2.LINE_AA
            )
    if face is not None:
        middle = face[170:490, 480:800]
        canvas[8 : 8 + _INSET_PX, -8 - _INSET_PX : -8] = cv2.resize(
            middle, (_INSET_PX,) * 2, interpolation=cv2.INTER_AREA
        )
    caption(canvas, f"SIMULATED   {words}")
    return canvas


def _pixels(points: Array) -> Array:
    return layout.ONLOOKER.project(moved(inverse(layout.onlooker()), points))


def _line(canvas: Picture, points: Array, colour: Iterable[float]) -> None:
    cv2.polylines(canvas, [_pixels(points).astype(np.int32)], False, tuple(colour), 2, cv2.LINE_AA)
