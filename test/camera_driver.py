"""A camera's driver, whose every habit a test can change."""

import time
from dataclasses import replace

import cv2
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from support import CAMERA, looking

from gaze_ros.ros.conversion import header_at, image_message, info_message
from gaze_ros.vision.sources.messages import COLOUR_TOPIC, COMPRESSED, DEPTH_TOPIC, INFO_TOPIC

SMALL = replace(CAMERA, cx=160, cy=120, width=320, height=240)
PERSON = looking((0.1, 0.1, 0))


class Driver:
    def __init__(self, node, studio, qos=5, compressed=False):
        self.frame = studio.frame(PERSON, camera=SMALL, depth=True)
        self.camera, self.clock, self.depth_lag, self._compressed = SMALL, time.time, 0, compressed
        self._info = node.create_publisher(CameraInfo, INFO_TOPIC, qos)
        self._depth, self._colour = (
            node.create_publisher(CompressedImage, topic + COMPRESSED[topic], qos)
            if compressed
            else node.create_publisher(Image, topic, qos)
            for topic in (DEPTH_TOPIC, COLOUR_TOPIC)
        )

    def __call__(self, colour=True):
        stamp, rgb, depth = self.clock(), self.frame.rgb, self.frame.depth
        header, lagging = (header_at(stamp - lag, "optical") for lag in (0, self.depth_lag))
        self._info.publish(info_message(header, self.camera))
        if self._compressed:
            png, jpeg = (
                cv2.imencode(*pair)[1].tobytes()
                for pair in ((".png", depth), (".jpg", rgb[..., ::-1]))
            )
            self._depth.publish(
                CompressedImage(
                    header=lagging, format="16UC1; compressedDepth", data=bytes(12) + png
                )
            )
            self._colour.publish(CompressedImage(header=header, format="jpeg", data=jpeg))
            return
        self._depth.publish(image_message(lagging, depth))
        if colour:
            self._colour.publish(image_message(header, rgb))
