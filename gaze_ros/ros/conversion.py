"""Between our types and ROS messages. Numbers pass through float(): rclpy garbles other types."""

import math
from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from vision_msgs.msg import (
    Detection2D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.core.geometry import frame_along
from gaze_ros.core.samples import SIGMA_IN_DEVIATIONS, GazeRay
from gaze_ros.core.transforms import rigid

_ENCODINGS = {
    ("uint8", 3): "rgb8",
    ("uint8", 2): "mono8",
    ("uint16", 2): "16UC1",
    ("float32", 2): "32FC1",
}


def time_message(nanoseconds: int) -> Time:
    """A stamp."""
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def header_at(stamp: float, frame: str) -> Header:
    """A header, from seconds."""
    return Header(stamp=time_message(round(stamp * 1e9)), frame_id=frame)


def point_message(point: Array) -> Point:
    """A position."""
    x, y, z = map(float, point)
    return Point(x=x, y=y, z=z)


def quaternion_message(rotation: Array) -> Quaternion:
    """An orientation, from a rotation matrix."""
    # Any row of 4 q q^T is q scaled, and the longest is the most exact. mat2quat takes ten times
    # as long, and this runs several times a frame.
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    rows = (
        (1 + xx + yy + zz, zy - yz, xz - zx, yx - xy),
        (zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx),
        (xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy),
        (yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz),
    )
    row = rows[max(range(4), key=lambda k: rows[k][k])]
    w, x, y, z = (part / math.copysign(math.hypot(*row), row[0]) for part in row)
    return Quaternion(x=x, y=y, z=z, w=w)


def pose_message(transform: Array) -> Pose:
    """A pose, from a 4x4 transform."""
    position, rotation = transform[:3, 3], transform[:3, :3]
    return Pose(position=point_message(position), orientation=quaternion_message(rotation))


def image_message(header: Header, pixels: Array) -> Image:
    """RGB, grey, or depth in uint16 millimetres or float32 metres."""
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("<"))
    height, width = pixels.shape[:2]
    encoding = _ENCODINGS[pixels.dtype.name, pixels.ndim]
    message = Image(header=header, height=height, width=width, encoding=encoding)
    message.step = pixels.nbytes // height
    message.data.frombytes(pixels.data.cast("B"))  # Assigning would copy it twice more.
    return message


def info_message(header: Header, camera: Camera) -> CameraInfo:
    """A camera's intrinsics."""
    distortion = [*camera.distortion, *[0.0] * (5 - len(camera.distortion))]
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob" if len(distortion) == 5 else "rational_polynomial",
        d=distortion,
        k=camera.matrix.flatten(),
        r=np.eye(3).ravel(),
        p=np.column_stack([camera.matrix, np.zeros(3)]).ravel(),
    )


def detections_message(header: Header, boxes: Array, scores: Array) -> Detection2DArray:
    """Face boxes (left, top, right, bottom), with a detector's scores."""
    message = Detection2DArray(header=header)
    for (left, top, right, bottom), score in zip(boxes.tolist(), scores.tolist(), strict=True):
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = "face", float(score)
        detection = Detection2D(header=header, results=[result])
        centre = detection.bbox.center.position
        centre.x, centre.y = (left + right) / 2, (top + bottom) / 2
        detection.bbox.size_x, detection.bbox.size_y = float(right - left), float(bottom - top)
        message.detections.append(detection)
    return message


def boxes_of(message: Detection2DArray) -> list[Array]:
    """The inverse of `detections_message`."""
    return [
        np.tile([box.center.position.x, box.center.position.y], 2)
        + np.array([-box.size_x, -box.size_y, box.size_x, box.size_y]) / 2
        for box in (detection.bbox for detection in message.detections)
    ]


def gaze_rotation(ray: GazeRay, direction: Array) -> Array:
    """REP-155's gaze frame: z along the gaze, x to the person's right and y down."""
    return frame_along(direction, -ray.face.camera_from_head[:, 0] if ray.face else (-1, 0, 0))


def rays_message(header: Header, rays: Iterable[GazeRay], *, raw: bool = False) -> Detection3DArray:
    """`gaze/rays`, or with `raw` the same without smoothing."""
    message = Detection3DArray(header=header)
    for ray in rays:
        rotation = gaze_rotation(ray, ray.raw_direction if raw else ray.direction)
        pose = pose_message(rigid(rotation, ray.origin))
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = "gaze", float(ray.valid)
        result.pose.pose = pose
        result.pose.covariance[21::7] = (ray.sigma / SIGMA_IN_DEVIATIONS) ** 2
        detection = Detection3D(header=header, id=ray.id, results=[result])
        detection.bbox.center = pose
        message.detections.append(detection)
    return message
