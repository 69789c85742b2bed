"""tf, without tf2_ros, which ROS's wheels lack."""

from collections.abc import Iterable
from contextlib import suppress

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import pose_numbers, seconds
from gaze_ros.core.transforms import TransformTree
from gaze_ros.ros.conversion import quaternion_message

STATIC_TF = "/tf_static"
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Frames:
    """Listens to tf, and brings what is stamped into one frame."""

    def __init__(self, node: Node, frame: str) -> None:
        self.frame, self.tree = frame, TransformTree()
        moving = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(
            TFMessage, STATIC_TF, lambda m: add_links(self.tree, m.transforms, fixed=True), LATCHED
        )
        node.create_subscription(
            TFMessage, "/tf", lambda m: add_links(self.tree, m.transforms, fixed=False), moving
        )

    def from_header(self, header: Header) -> Array:
        """The transform from a message's frame, at its stamp."""
        return self.tree.lookup(self.frame, header.frame_id.lstrip("/"), seconds(header))

    def facings(self, rays: Detection3DArray, target_from_sensor: Array) -> dict[str, Array]:
        """The direction of each head that has a REP-155 face frame, by id."""
        sensor, stamp, facings = rays.header.frame_id.lstrip("/"), seconds(rays.header), {}
        for ray in rays.detections:
            with suppress(InputError):
                face = target_from_sensor @ self.tree.lookup(sensor, f"face_{ray.id}", stamp)
                facings[ray.id] = face[:3, 0]
        return facings


def add_links(tree: TransformTree, links: Iterable[TransformStamped], *, fixed: bool) -> None:
    """A broken link is left out, so that a lookup says that it is missing."""
    for link in links:
        names = link.header.frame_id.lstrip("/"), link.child_frame_id.lstrip("/")
        pose = pose_numbers(link.transform.translation, link.transform.rotation)
        with suppress(InputError):
            tree.add(*names, pose, None if fixed else seconds(link.header))


def link_message(header: Header, child: str, parent_from_child: Array) -> TransformStamped:
    """One link of the tree."""
    message = TransformStamped(header=header, child_frame_id=child)
    shift = message.transform.translation
    shift.x, shift.y, shift.z = map(float, parent_from_child[:3, 3])
    message.transform.rotation = quaternion_message(parent_from_child[:3, :3])
    return message
