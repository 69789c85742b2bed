"""Objects and proposals as vision_msgs/Detection3D: see docs/picking.md."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import Vector3
from std_msgs.msg import Header
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import FURTHEST, seconds, transform_of
from gaze_ros.core.samples import ROLES, SHAPES, Proposal, SceneObject
from gaze_ros.core.transforms import moved, rigid
from gaze_ros.intent.scene import MOST_OBJECTS
from gaze_ros.intent.selection import Selector
from gaze_ros.ros.conversion import pose_message

_LARGEST = 5.0
_MOST_CANDIDATES = 30
_TEXT_DEFAULTS = {"shape": "box", "role": "object", "place": ""}


def object_message(header: Header, thing: SceneObject, score: float = 1.0) -> Detection3D:
    """results[0] names it. The others, of score 0, carry what a bounding box cannot."""
    x, y, z = map(float, thing.size)
    message = Detection3D(
        header=header, id=thing.name, results=[_result(thing.name, score, thing.pose)]
    )
    message.bbox.center, message.bbox.size = message.results[0].pose.pose, Vector3(x=x, y=y, z=z)
    for key, default in (_TEXT_DEFAULTS | {"grasp_width": 0.0}).items():
        if (value := getattr(thing, key)) != default:
            message.results.append(_result(f"{key}:{value}"))
    return message


def objects_message(header: Header, things: Iterable[SceneObject]) -> Detection3DArray:
    """`scene/objects`."""
    return Detection3DArray(header=header, detections=[object_message(header, t) for t in things])


def object_of(message: Detection3D) -> SceneObject:
    """The inverse of `object_message`. Any detector's box will do."""
    labels = [result.hypothesis.class_id for result in message.results]
    name, given = message.id or (labels[0] if labels else "") or "object", _attributes(labels)
    size = np.array([message.bbox.size.x, message.bbox.size.y, message.bbox.size.z])
    pose, text = transform_of(message.bbox.center), _TEXT_DEFAULTS | given
    if not (size.min() > 0 and size.max() <= _LARGEST and np.abs(pose).max() < FURTHEST):
        raise InputError(f"{name} has the size {size}, or is far away: fill in its bbox, in metres")
    try:
        width = float(given.get("grasp_width", 0))
    except ValueError:
        width = math.nan
    if text["shape"] not in SHAPES or text["role"] not in ROLES or not 0 <= width <= _LARGEST:
        raise InputError(f"{name} has an unknown shape, role or grasp_width: see docs/picking.md")
    shape, role, place = (text[key] for key in _TEXT_DEFAULTS)
    return SceneObject(
        name=name, pose=pose, size=size, shape=shape, role=role, place=place, grasp_width=width
    )


def objects_of(message: Detection3DArray, target_from_frame: Array) -> list[SceneObject]:
    """In another frame. Those that share a name are numbered."""
    if len(message.detections) > MOST_OBJECTS:
        raise InputError(f"there are over {MOST_OBJECTS} objects: publish fewer")
    things, counts = [], Counter[str]()
    for thing in map(object_of, message.detections):
        counts[thing.name] += 1
        name = thing.name if counts[thing.name] == 1 else f"{thing.name} #{counts[thing.name]}"
        things.append(replace(thing, name=name, pose=target_from_frame @ thing.pose))
    return things


def candidates_message(header: Header, selector: Selector) -> Detection3DArray:
    """The likeliest things first; and last, with no id, none of them."""
    dwell, things = selector.dwell, {thing.name: thing for thing in selector.targets.things}
    ranked = sorted(zip(dwell.probabilities.tolist(), dwell.names, strict=False), reverse=True)
    entries = [
        object_message(header, things[n], p) for p, n in ranked[:_MOST_CANDIDATES] if n in things
    ]
    nothing = Detection3D(header=header, results=[_result("none", dwell.probabilities[-1])])
    return Detection3DArray(header=header, detections=[*entries, nothing])


def proposal_message(header: Header, proposal: Proposal | None) -> Detection3D:
    """The object under the proposal's id, with the spot and the operator. No id means none."""
    if proposal is None:
        return Detection3D(header=header)
    message = object_message(header, proposal.item, proposal.probability)
    message.id = proposal.id
    message.results.append(_result("operator:", pose=rigid(None, proposal.eyes)))
    if proposal.spot:
        message.results.append(_result(f"to:{proposal.spot.name}", pose=proposal.spot.pose))
    return message


def proposal_of(message: Detection3D, target_from_frame: Array) -> Proposal:
    """The inverse of `proposal_message`, in another frame."""
    extras = {r.hypothesis.class_id.partition(":")[0]: r for r in message.results[1:]}
    if "operator" not in extras:
        raise InputError("it does not say where the operator is: see docs/picking.md")
    first, spot = message.results[0].hypothesis, None
    if to := extras.get("to"):
        name, pose = to.hypothesis.class_id.partition(":")[2], transform_of(to.pose.pose)
        spot = SceneObject(name=name, pose=target_from_frame @ pose, size=np.zeros(3), role="spot")
    return Proposal(
        id=message.id,
        stamp=seconds(message.header),
        item=replace(object_of(message), name=first.class_id).in_frame(target_from_frame),
        probability=first.score,
        spot=spot,
        eyes=moved(target_from_frame, transform_of(extras["operator"].pose.pose)[:3, 3]),
    )


def _attributes(labels: list[str]) -> dict[str, str]:
    return {key: value for key, _, value in (label.partition(":") for label in labels[1:])}


def _result(label: str, score: float = 0.0, pose: Array | None = None) -> ObjectHypothesisWithPose:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = label, float(score)
    if pose is not None:
        result.pose.pose = pose_message(pose)
    return result
