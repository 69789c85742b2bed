"""An Aria Digital Twin sequence with a skeleton, as it is downloaded."""

from pathlib import Path

import numpy as np

from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import unit
from gaze_ros.xr.motion import Z_UP_FROM_Y_UP, Motion, Recording
from gaze_ros.xr.recordings import aria

MARK = "aria_trajectory.csv"
_HEAD, _WRISTS, _FINGERS = 4, [8, 27], [range(9, 24), range(28, 43)]
_POSE = [f"{name}_world_device" for name in ("tx", "ty", "tz", "qx", "qy", "qz", "qw")]
_BOX = [f"p_local_obj_{axis}{end}[m]" for axis in "xyz" for end in ("min", "max")]


def read(folder: Path) -> Recording:
    """As in the paper, the head is the skeleton's, and gaze runs from there to what is seen."""
    poses = aria.columns(folder / MARK, ["tracking_timestamp_us", *_POSE])
    frames, (eyes, rotation) = 1000 * poses[:, 0], aria.head_of(poses[:, 1:])
    skeleton = aria.read_json(_skeleton_file(folder))["frames"]
    stamps, joints = (np.array([f[key] for f in skeleton]) for key in ("timestamp_ns", "joints"))
    joints = aria.nearest(stamps, joints, frames)
    joints[(joints == 0).all(axis=-1)] = np.nan
    sight = aria.nearest(*aria.gaze_table(folder / "eyegaze.csv"), frames)
    depth = np.where(sight[:, 3:] > 0, sight[:, 3:], np.nan)
    looked_at = eyes + (rotation @ (sight[:, :3] * depth)[..., None])[..., 0]
    boxes = folder / "3d_bounding_box.csv"
    middles = aria.columns(boxes, _BOX).reshape(-1, 3, 2).mean(axis=2)
    centres = dict(zip(aria.columns(boxes, ["object_uid"], int)[:, 0], middles, strict=True))
    instances = aria.read_json(folder / "instances.json").values()
    dynamic = {one["instance_id"] for one in instances if one.get("motion_type") == "dynamic"}
    motion = Motion(
        stamps=frames / 1e9,
        head_position=joints[:, _HEAD],
        head_rotation=rotation,
        wrists=joints[:, _WRISTS],
        hands=joints[:, np.array(_FINGERS)],
        objects=aria.object_centres(folder / "scene_objects.csv", frames, centres, dynamic),
        gaze=unit(looked_at - joints[:, _HEAD]),
    )
    return recording(folder.name, motion, folder.parent.name)


def recording(name: str, motion: Motion, parent: str) -> Recording:
    """From a motion in ADT's own world. A folder called train or test gives its split."""
    return Recording(
        name=name,
        motion=motion.turned(Z_UP_FROM_Y_UP),
        y_up=True,
        activity="".join(name.split("_")[2:3]),
        split=parent if parent in ("train", "test") else "",
    )


def _skeleton_file(folder: Path) -> Path:
    """The wearer's, where there are several."""
    serial = aria.read_json(folder / "metadata.json").get("serial")
    for one in aria.read_json(folder / "skeleton_aria_association.json")["SkeletonMetadata"]:
        if one["AssociatedDeviceSerial"] == serial:
            return folder / f"{one['SkeletonName']}.json"
    raise InputError(f"{folder} has no skeleton of its wearer: use a `skeleton` sequence")
