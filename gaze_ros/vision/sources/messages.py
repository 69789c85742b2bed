"""sensor_msgs to arrays, whether rclpy or a bag reader made the message."""

from typing import Any

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.camera_file import check_distortion_model
from gaze_ros.core.errors import InputError

COLOUR_TOPIC = "color/image_raw"
INFO_TOPIC = "color/camera_info"
DEPTH_TOPIC = "aligned_depth_to_color/image_raw"
COMPRESSED = {COLOUR_TOPIC: "/compressed", DEPTH_TOPIC: "/compressedDepth"}
"""What image_transport adds to each name."""
DEPTH_SKEW_S = 0.1
"""Depth further than this from its colour picture is not used."""

_COLOURS = {
    "rgb8": (3, None),
    "mono8": (1, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUYV),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUYV),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
}
_DEPTHS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}


def picture_of(message: Any) -> Picture:
    """An Image or a CompressedImage. rgb8 and mono8 are not copied."""
    if hasattr(message, "format"):
        data = np.frombuffer(message.data, np.uint8)
        bgr = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if bgr is None:
            raise InputError(f"a {message.format!r} picture does not decode: publish JPEG or PNG")
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    if message.encoding not in _COLOURS:
        raise InputError(f"colour is {message.encoding!r}: publish one of {', '.join(_COLOURS)}")
    channels, conversion = _COLOURS[message.encoding]
    if channels == 2 and message.width % 2:
        raise InputError(f"{message.encoding} cannot be {message.width} wide: fix the publisher")
    pixels = _pixels(message, np.dtype(np.uint8), channels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def depth_of(message: Any) -> Array:
    """An Image of uint16 millimetres or float32 metres, as REP-118 has them."""
    if hasattr(message, "format"):
        return _decompressed_depth(message)
    if message.encoding not in _DEPTHS:
        raise InputError(f"depth is {message.encoding!r}: publish 16UC1 in mm, or 32FC1 in metres")
    order = ">" if message.is_bigendian else "<"
    return _pixels(message, np.dtype(order + _DEPTHS[message.encoding]), 1)


def camera_of(info: Any) -> Camera:
    """A CameraInfo, allowing for its binning and region of interest."""
    check_distortion_model(info.distortion_model)
    # ROS 1 bags spell the fields in capitals.
    matrix, distortion = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)
    fx, _, cx, _, fy, cy, *_ = map(float, matrix)
    across, down, roi = info.binning_x or 1, info.binning_y or 1, info.roi
    return Camera(
        fx / across,
        fy / down,
        (cx - roi.x_offset) / across,
        (cy - roi.y_offset) / down,
        (roi.width or info.width) // across,
        (roi.height or info.height) // down,
        tuple(distortion),
    )


def check_size(camera: Camera, picture: Picture) -> None:
    """Refuse a CameraInfo that describes other pictures."""
    height, width = picture.shape[:2]
    if (camera.width, camera.height) != (width, height):
        raise InputError(
            f"the CameraInfo is for {camera.width}x{camera.height}, but the pictures are "
            f"{width}x{height}: calibrate at this resolution"
        )


def _decompressed_depth(message: Any) -> Array:
    """image_transport's: 12 bytes of settings, then a PNG."""
    data = np.frombuffer(message.data, np.uint8)[12:]
    depth = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if data.size else None
    if depth is None or depth.dtype != np.uint16 or not message.format.startswith("16UC1"):
        raise InputError(f"depth is {message.format!r}: publish 16UC1 as PNG, or uncompressed")
    return depth


def _pixels(message: Any, kind: np.dtype[Any], channels: int) -> Array:
    height, width, step = message.height, message.width, message.step
    pixel = channels * kind.itemsize
    if not height or not width or step < width * pixel or len(message.data) < height * step:
        raise InputError(
            f"a {width}x{height} {message.encoding} picture came with a step of {step} and "
            f"{len(message.data)} bytes: fix its publisher"
        )
    pixels = np.ndarray(
        (height, width, channels), kind, message.data, strides=(step, pixel, kind.itemsize)
    )
    return pixels[..., 0] if channels == 1 else pixels
