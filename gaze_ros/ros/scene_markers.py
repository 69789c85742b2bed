"""The scene, the selection and the planned path, for rviz."""

import numpy as np
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from gaze_ros.core.arrays import Array
from gaze_ros.core.samples import SceneObject
from gaze_ros.intent.selection import Selector
from gaze_ros.ros.conversion import point_message, pose_message
from gaze_ros.ros.markers import Drawing

_KINDS = {"box": Marker.CUBE, "cylinder": Marker.CYLINDER, "sphere": Marker.SPHERE}
_GREY, _GREEN, _AMBER, _WHITE = (
    (0.55, 0.55, 0.6),
    (0.15, 0.9, 0.4),
    (1.0, 0.7, 0.1),
    (1.0, 1.0, 1.0),
)
_LABELLED_ALWAYS, _LABELLED_ABOVE = 12, 0.05


def selection_markers(header: Header, selector: Selector) -> MarkerArray:
    """Each thing, greener as it is likelier; a ring that closes with the dwell; the proposal."""
    drawing, things = Drawing(header, "selection"), selector.targets.things
    shares = dict(zip(selector.dwell.names, selector.dwell.probabilities.tolist(), strict=False))
    proposal = selector.proposal
    chosen = [thing.name for thing in (proposal.item, proposal.spot) if thing] if proposal else []
    for thing in things:
        share = shares.get(thing.name, 0.0)
        colour = (
            _AMBER if thing.name in chosen else np.add(_GREY, share * np.subtract(_GREEN, _GREY))
        )
        drawing.add(_KINDS[thing.shape], thing.size, colour, 0.85).pose = pose_message(thing.pose)
        if thing.role != "obstacle" and (
            len(things) <= _LABELLED_ALWAYS or share > _LABELLED_ABOVE
        ):
            drawing.text(f"{thing.name}\n{share:.0%}", _above(thing, 0.07), 0.022, _WHITE)
        if thing.name == selector.dwell.leader and selector.progress:
            turn = np.linspace(0, 2 * np.pi * selector.progress, 25)
            circle = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
            ring = _above(thing, 0.01) + circle * (thing.reach[:2].max() + 0.02)
            drawing.add(Marker.LINE_STRIP, (0.008, 0, 0), _GREEN).points = list(
                map(point_message, ring)
            )
    if proposal and proposal.spot:
        ends = [point_message(_above(thing, 0.02)) for thing in (proposal.item, proposal.spot)]
        drawing.add(Marker.ARROW, (0.006, 0.02, 0.03), _AMBER).points = ends
    if selector.ray:
        drawing.text(selector.reason(), selector.ray.origin + (0, 0, 0.22), 0.03, _WHITE)
    return drawing.message()


def path_markers(header: Header, trace: Array | None, state: str) -> MarkerArray:
    """The hand's planned path, and the arm's state above its base."""
    drawing = Drawing(header, "pick_place")
    if trace is not None:
        drawing.add(Marker.LINE_STRIP, (0.005, 0, 0), _AMBER).points = list(
            map(point_message, trace)
        )
    drawing.text(state, np.array([0, 0, 0.95]), 0.05, _WHITE)
    return drawing.message()


def _above(thing: SceneObject, height: float) -> Array:
    return np.array(thing.centre + (0, 0, thing.reach[2] + height))
