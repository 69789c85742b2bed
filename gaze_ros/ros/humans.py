"""REP-155: the topics under /humans/faces, and the frames face_<id> and gaze_<id>."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped
from hri_msgs.msg import FacialActionUnits, FacialLandmarks, IdsList, NormalizedRegionOfInterest2D
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.config import Config, setting
from gaze_ros.core.samples import Face, GazeRay
from gaze_ros.core.transforms import rigid
from gaze_ros.networks.crop import Crop
from gaze_ros.ros.conversion import gaze_rotation, image_message
from gaze_ros.ros.frames import link_message
from gaze_ros.vision.normalisation import View

# REP-155's face has x out of the face and z towards the scalp.
_HEAD_FROM_FACE = np.array([[0.0, 1, 0], [0, 0, -1], [-1, 0, 0]])
_DLIB_INDICES = (36, 39, 42, 45, 48, 54, 30)
_LONGEST_BLINK_S = 0.5


@dataclass(frozen=True, kw_only=True)
class HumansConfig(Config):
    """What is published under /humans."""

    publish_faces: bool = setting(
        True, "Offer pictures of faces. REP-155 requires them; privacy may forbid them."
    )
    humans: str = setting("/humans", "REP-155's namespace. Give a second camera another.")
    face_px: int = setting(128, "The side of those pictures.", within=(16, 1024))


@dataclass(frozen=True)
class _Sight:
    header: Header
    camera: Camera
    picture: Picture
    face: Face


class Humans:
    """Publishes each face. Its topics exist while it is tracked, and work while subscribed."""

    def __init__(self, node: Node, config: HumansConfig) -> None:
        self._node, self._root = node, config.humans
        self._tracked = node.create_publisher(IdsList, f"{config.humans}/faces/tracked", 1)
        self._tf = node.create_publisher(TFMessage, "/tf", 100)
        self._topics: dict[str, tuple[Any, Callable[[_Sight], Any]]] = {
            "roi": (NormalizedRegionOfInterest2D, _roi),
            "landmarks": (FacialLandmarks, _landmarks),
            "facs": (FacialActionUnits, _action_units),
        }
        if config.publish_faces:
            self._topics["cropped"] = Image, partial(_cropped, side=config.face_px)
            self._topics["aligned"] = Image, partial(_aligned, side=config.face_px)
        self._publishers: dict[str, dict[str, Any]] = {}

    def publish(
        self, header: Header, camera: Camera, picture: Picture, rays: Sequence[GazeRay]
    ) -> None:
        """One frame's people."""
        frames = [frame for ray in rays for frame in _transforms(header, ray)]
        if frames:
            self._tf.publish(TFMessage(transforms=frames))
        self.announce(header, [ray.id for ray in rays])
        for ray in rays:
            for name, publisher in self._publishers[ray.id].items():
                if ray.face and publisher.get_subscription_count():
                    publisher.publish(
                        self._topics[name][1](_Sight(header, camera, picture, ray.face))
                    )

    def announce(self, header: Header, ids: list[str]) -> None:
        """Say who is in view, and keep topics for just them."""
        for gone in self._publishers.keys() - ids:
            for publisher in self._publishers.pop(gone).values():
                self._node.destroy_publisher(publisher)
        for new in ids - self._publishers.keys():
            self._publishers[new] = {
                name: self._node.create_publisher(kind, f"{self._root}/faces/{new}/{name}", 1)
                for name, (kind, _) in self._topics.items()
            }
        self._tracked.publish(IdsList(header=header, ids=ids))


def _transforms(header: Header, ray: GazeRay) -> list[TransformStamped]:
    """The gaze frame is left out while the ray is invalid, since tf cannot say so."""
    if ray.face is None or not header.frame_id:
        return []
    camera_from_face = ray.face.camera_from_head @ _HEAD_FROM_FACE
    face = link_message(header, f"face_{ray.id}", rigid(camera_from_face, ray.origin))
    if not ray.valid:
        return [face]
    parent = Header(stamp=header.stamp, frame_id=face.child_frame_id)
    face_from_gaze = camera_from_face.T @ gaze_rotation(ray, ray.direction)
    return [face, link_message(parent, f"gaze_{ray.id}", rigid(face_from_gaze))]


def _normalised(sight: _Sight, pixels: Array) -> Any:
    return np.clip(pixels.reshape(-1, 2) / (sight.camera.width, sight.camera.height), 0, 1).tolist()


def _roi(sight: _Sight) -> NormalizedRegionOfInterest2D:
    (xmin, ymin), (xmax, ymax) = _normalised(sight, sight.face.box)
    return NormalizedRegionOfInterest2D(
        header=sight.header, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=sight.face.confidence
    )


def _landmarks(sight: _Sight) -> FacialLandmarks:
    """The points that we do not track have confidence 0."""
    camera = sight.camera
    message = FacialLandmarks(header=sight.header, width=camera.width, height=camera.height)
    for index, (x, y) in zip(_DLIB_INDICES, _normalised(sight, sight.face.landmarks), strict=True):
        point = message.landmarks[index]
        point.x, point.y, point.c = x, y, sight.face.confidence
    return message


def _action_units(sight: _Sight) -> FacialActionUnits:
    message, closed = FacialActionUnits(header=sight.header), min(sight.face.eyes_closed)
    blink = closed if sight.face.closed_for <= _LONGEST_BLINK_S else 0.0
    units = [FacialActionUnits.EYES_CLOSED, FacialActionUnits.BLINK]
    message.intensity[units], message.confidence[units] = (closed, blink), max(closed, 1 - closed)
    return message


def _cropped(sight: _Sight, side: int) -> Image:
    left, top, right, _ = sight.face.box
    scale = side / (right - left)
    warp = np.array([[scale, 0, -scale * left], [0, scale, -scale * top]])
    return image_message(sight.header, cv2.warpAffine(sight.picture, warp, (side, side)))


def _aligned(sight: _Sight, side: int) -> Image:
    crop = Crop(side, side, 0.35 * side, 0.4 * side, whole_face=True, colour=True)
    patch = View.of(sight.camera, sight.face.landmarks, crop).cut(sight.picture)
    return image_message(sight.header, patch)
