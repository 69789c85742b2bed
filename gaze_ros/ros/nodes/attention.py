"""attention_node: rays in; eye contact and engagement with the robot out."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from hri_msgs.msg import EngagementLevel, Gaze, IdsList
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import setting
from gaze_ros.core.headers import seconds
from gaze_ros.core.ray_messages import rays_of
from gaze_ros.core.transforms import inverse, moved, rigid
from gaze_ros.intent.engagement import Engagement, EngagementConfig
from gaze_ros.intent.eye_contact import FACE_RADIUS, glimpse_of
from gaze_ros.robots.pepper.head import FACE, HEAD_FRAME, HEAD_FROM_CAMERA, TORSO_FRAME
from gaze_ros.ros.conversion import header_at, point_message
from gaze_ros.ros.frames import Frames
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.inputs import Input, InputConfig
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import LeanNode, check_fresh, now, run, simulated_time

_RAYS_FRESH_S, _QUIET_S = 1.0, 0.5


@dataclass(frozen=True, kw_only=True)
class AttentionNodeConfig(InputConfig, EngagementConfig):
    """attention_node's parameters."""

    head_frame: str = setting(
        HEAD_FRAME, "The robot's head, with z up. `camera` makes the camera itself the target."
    )
    face_x: float = setting(FACE[0], "The middle of its face, in that frame.", within=(-2.0, 2.0))
    face_z: float = setting(FACE[2], "The same, upwards.", within=(-2.0, 2.0))
    face_radius: float = setting(FACE_RADIUS, "The size of its face.", within=(0.0, 1.0))


class AttentionNode(LeanNode):
    """Decides on the rays' own stamps, so that a replay decides alike."""

    def __init__(self) -> None:
        super().__init__("attention_node")
        self._config = config = declare_config(self, AttentionNodeConfig)
        self._engagement, self._frames = Engagement(config), Frames(self, config.head_frame)
        self._face, self._stamp = np.array([config.face_x, 0, config.face_z]), 0.0
        self._engaged = self.create_publisher(IdsList, "attention/engaged", 10)
        self._eyes = self.create_publisher(PointStamped, "attention/eyes", 1)
        self._gazing = self.create_publisher(Gaze, "/humans/interactions/gazing", 10)
        self._levels: dict[str, Any] = {}
        self._rays = Input(
            self, Detection3DArray, "gaze/rays", self._on_rays, config, "start gaze_node", depth=100
        )
        every(self, _QUIET_S, self._go_on_without_rays)
        Health(self, self._report)

    def _on_rays(self, message: Detection3DArray) -> None:
        header, stamp = message.header, seconds(message.header)
        check_fresh(self, stamp, _RAYS_FRESH_S)
        room_from_head, head_from_sensor = self._locate(header)
        rays = rays_of(message, head_from_sensor)
        facings = self._frames.facings(message, head_from_sensor)
        glimpses = [
            glimpse_of(ray, self._face, self._config.face_radius, facings.get(ray.id))
            for ray in rays
        ]
        in_room = [replace(seen, eyes=moved(room_from_head, seen.eyes)) for seen in glimpses]
        self._engagement.update(stamp, in_room)
        self._stamp, served = stamp, self._engagement.served
        self._announce(header)
        if served and served.seen == stamp:
            eyes = point_message(moved(inverse(room_from_head @ head_from_sensor), served.eyes))
            self._eyes.publish(PointStamped(header=header, point=eyes))

    def _locate(self, header: Header) -> tuple[Array, Array]:
        """The head in a frame that stays put as it turns, and the sensor in the head."""
        tree, head = self._frames.tree, self._config.head_frame
        if head == "camera":
            return np.eye(4), rigid(HEAD_FROM_CAMERA[:3, :3], self._face)
        still = TORSO_FRAME if TORSO_FRAME in tree.ancestors(head) else tree.ancestors(head)[-1]
        return tree.lookup(still, head, seconds(header)), self._frames.from_header(header)

    def _go_on_without_rays(self) -> None:
        """In a replay, only rays move time on."""
        if not simulated_time(self) and abs(now(self) - self._stamp) > _RAYS_FRESH_S:
            self._engagement.tick(now(self))
            self._announce(header_at(now(self), ""))

    def _announce(self, header: Header) -> None:
        engagement, served = self._engagement, self._engagement.served
        self._engaged.publish(IdsList(header=header, ids=[served.id] if served else []))
        for gone in self._levels.keys() - {visitor.id for visitor in engagement.visitors}:
            self.destroy_publisher(self._levels.pop(gone))
        for visitor in engagement.visitors:
            if visitor.looking_since is not None:
                self._gazing.publish(Gaze(header=header, sender=visitor.id, receiver=""))
            # Rays may come from anywhere, and not every id can be part of a topic's name.
            if visitor.id.isidentifier() and visitor.id.isascii() and len(visitor.id) < 100:
                if visitor.id not in self._levels:
                    topic = f"/humans/persons/{visitor.id}/engagement_status"
                    self._levels[visitor.id] = self.create_publisher(EngagementLevel, topic, 1)
                level = EngagementLevel(header=header, level=int(engagement.level(visitor)))
                self._levels[visitor.id].publish(level)

    def _report(self) -> Report:
        engagement = self._engagement
        values = {
            "contact": " ".join(f"{v.id}:{v.contact:.2f}" for v in engagement.visitors),
            "parameters": asdict(self._config),
        }
        summary = f"serving {engagement.served.id}" if engagement.served else "nobody is engaged"
        return Report([self._rays.problem()], [], values, summary)


def main() -> None:
    run(AttentionNode)
