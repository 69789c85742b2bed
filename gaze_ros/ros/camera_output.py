"""Publishing frames under realsense2_camera's names."""

from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from gaze_ros.core.camera import Camera
from gaze_ros.ros.conversion import image_message, info_message, time_message
from gaze_ros.vision.sources.frame import Frame
from gaze_ros.vision.sources.messages import COLOUR_TOPIC, DEPTH_TOPIC, INFO_TOPIC

OPTICAL_FRAME = "camera_color_optical_frame"


class CameraOutput:
    """One camera's publishers."""

    def __init__(
        self, node: Node, frame_id: str, *, depth: bool = True, namespace: str = ""
    ) -> None:
        """Without `depth`, that topic is offered only once a frame has some.

        `namespace` ends in a slash.
        """
        self._depth_topic = namespace + DEPTH_TOPIC
        self._node, self._frame_id = node, frame_id
        self._described: tuple[Camera, CameraInfo] | None = None
        self._info = node.create_publisher(CameraInfo, namespace + INFO_TOPIC, 5)
        self._depth = node.create_publisher(Image, self._depth_topic, 5) if depth else None
        self._colour = node.create_publisher(Image, namespace + COLOUR_TOPIC, 5)

    @property
    def listeners(self) -> int:
        """How many subscribe to colour."""
        return int(self._colour.get_subscription_count())

    def wait_until_received(self) -> None:
        """Return once each reliable listener has what was published, or after five seconds each."""
        for publisher in filter(None, (self._info, self._depth, self._colour)):
            publisher.wait_for_all_acked(Duration(seconds=5))

    def publish(self, frame: Frame, camera: Camera, stamp_ns: int) -> None:
        """Colour goes last, so that whoever it wakes already has the rest."""
        header = Header(stamp=time_message(stamp_ns), frame_id=frame.frame_id or self._frame_id)
        if self._described is None or self._described[0] != camera:
            self._described = camera, info_message(header, camera)
        self._described[1].header = header
        self._info.publish(self._described[1])
        if frame.depth is not None:
            self._depth = self._depth or self._node.create_publisher(Image, self._depth_topic, 5)
            if self._depth.get_subscription_count():
                self._depth.publish(image_message(header, frame.depth))
        self._colour.publish(image_message(header, frame.rgb))
