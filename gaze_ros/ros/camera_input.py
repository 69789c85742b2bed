"""Subscribing to a camera: each newest colour picture, with whatever depth is at hand."""

from collections import deque
from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import seconds
from gaze_ros.ros.inputs import START_A_CAMERA, CameraInputConfig, Input, picture_input
from gaze_ros.vision.lifting import check_depth
from gaze_ros.vision.sources import messages
from gaze_ros.vision.sources.frame import Frame

_FROZEN_FRAMES, _RECENT_FRAMES = 150, 300


class CameraInput:
    """Never waits for depth: a head moves little in a frame, so the last one serves."""

    def __init__(
        self,
        node: Node,
        config: CameraInputConfig,
        deliver: Callable[[Header, Frame], None],
        *,
        expect_depth: bool = True,
    ) -> None:
        """Frames are delivered only with a camera, once there has been a usable CameraInfo."""
        self._deliver, self._expect_depth = deliver, expect_depth
        self._camera: Camera | None = None
        self._depths: deque[tuple[float, Array]] = deque(maxlen=3)
        self._depth_fault, self.frames = "", 0
        self._stamp, self._sample, self._repeats = 0.0, b"", 0
        self._steps: deque[float] = deque(maxlen=_RECENT_FRAMES)
        # In this order, since the executor serves subscriptions in the order of their making.
        self._info = Input(
            node, CameraInfo, messages.INFO_TOPIC, self._on_info, config, "calibrate the camera"
        )
        self._depth = picture_input(
            node, messages.DEPTH_TOPIC, self._on_depth, config, "set align_depth.enable"
        )
        self._colour = picture_input(
            node, messages.COLOUR_TOPIC, self._on_colour, config, START_A_CAMERA
        )

    @property
    def dropped_share(self) -> float:
        """Of recent pictures, by gaps in their stamps. A steady loss shows only in the rate."""
        steps = np.array(self._steps or [1.0])
        return float(
            1 - len(steps) / np.maximum(np.round(steps / np.quantile(steps, 0.2)), 1).sum()
        )

    def errors(self) -> list[str]:
        """Why no frames are delivered. One CameraInfo is enough, so its silence is then none."""
        info = "" if self._camera else self._info.problem()
        return [self._colour.problem(), info and f"no usable CameraInfo: {info}"]

    def warnings(self) -> list[str]:
        """Why frames have no depth, or may not be live."""
        problem = (self._depth.problem() or self._depth_fault) * self._expect_depth
        frozen = "the picture never changes: if it is a camera's, restart its driver"
        return [
            problem and f"distance comes from face size, as {problem}",
            frozen * (self._repeats > _FROZEN_FRAMES),
        ]

    def _on_info(self, message: CameraInfo) -> None:
        self._camera = None
        self._camera = messages.camera_of(message)

    def _on_depth(self, message: Image) -> None:
        depth = messages.depth_of(message)
        self._depths.append((seconds(message.header), depth))

    def _on_colour(self, message: Image) -> None:
        picture, stamp = messages.picture_of(message), seconds(message.header)
        if stamp and stamp == self._stamp:
            raise InputError("its stamps stand still: the camera has frozen, so restart its driver")
        if 0 < stamp - self._stamp < 1:
            self._steps.append(stamp - self._stamp)
        self._stamp, sample = stamp, picture[::37, ::41].tobytes()
        self._repeats, self._sample = (self._repeats + 1) * (sample == self._sample), sample
        if self._camera is None:
            return
        messages.check_size(self._camera, picture)
        depth = self._depth_near(stamp, self._camera)
        frame = Frame(
            picture,
            stamp,
            self._colour.name,
            self.frames,
            depth,
            self._camera,
            message.header.frame_id,
        )
        self.frames += 1
        self._deliver(message.header, frame)

    def _depth_near(self, stamp: float, camera: Camera) -> Array | None:
        if not self._depths:
            return None
        then, depth = min(self._depths, key=lambda entry: abs(entry[0] - stamp))
        try:
            if abs(then - stamp) > messages.DEPTH_SKEW_S:
                raise InputError("its stamps are over 0.1 s from colour's: set enable_sync")
            check_depth(camera, depth)
        except InputError as error:
            self._depth_fault = f"{self._depth.name}: {error}"
            return None
        self._depth_fault = ""
        return depth
