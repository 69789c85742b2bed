"""player_node: a webcam, picture, folder, video or rosbag as a camera's topics."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from gaze_ros.core.config import Config, setting
from gaze_ros.ros.bags import ResultReplay
from gaze_ros.ros.camera_output import OPTICAL_FRAME, CameraOutput
from gaze_ros.ros.capture import Capture
from gaze_ros.ros.conversion import time_message
from gaze_ros.ros.health import Health, Report, every
from gaze_ros.ros.parameters import declare_config
from gaze_ros.ros.running import Finished, run
from gaze_ros.vision.sources.choose import Intrinsics, is_webcam, open_source
from gaze_ros.vision.sources.frame import Frame
from gaze_ros.vision.sources.pacing import paced

_SETTLE_S = 0.7


@dataclass(frozen=True, kw_only=True)
class PlayerConfig(Config):
    """player_node's parameters."""

    input: str = setting("0", "A webcam index, picture, folder, video, recording or rosbag.")
    camera_file: str = setting("", "Intrinsics. Without any, a 70° field of view is assumed.")
    topic: str = setting("", "The colour topic, if a bag has several.")
    frame_id: str = setting(OPTICAL_FRAME, "The optical frame, unless a bag names its own.")
    speed: float = setting(1.0, "The rate of play, against real time.", within=(0.01, 100.0))
    clock: bool = setting(False, "Publish the stamps on /clock, for `use_sim_time`.")
    recorded_rays: bool = setting(
        False, "Play a bag's own rays, even if it has the pictures to work them out again."
    )
    wait_for_listeners: int = setting(
        1, "Start a file only when this many subscribe to what it plays.", within=(0, 100)
    )


class PlayerNode(Node):
    """Plays its input once and exits. A webcam runs on, and is reopened if it fails."""

    def __init__(self) -> None:
        super().__init__("player_node")
        self._config = config = declare_config(self, PlayerConfig)
        self._intrinsics = Intrinsics(Path(config.camera_file) if config.camera_file else None)
        self._clock_output = self.create_publisher(Clock, "/clock", 1) if config.clock else None
        self._stopping = threading.Event()
        self._capture: Capture | None = None
        self._replay: ResultReplay | None = None
        self._playing: Future[None] | None = None
        if is_webcam(config.input):
            self._output = CameraOutput(self, config.frame_id, depth=False)
            self._capture = Capture(lambda: open_source(config.input), self._publish)
        else:
            self._playing = ThreadPoolExecutor(1).submit(self._play, *self._open_file())
            every(self, 0.2, self._exit_when_played)
        Health(self, self._report)

    def close(self) -> None:
        self._stopping.set()
        if self._capture:
            self._capture.stop()
        if self._playing:
            self._playing.exception()  # Waits for the thread, which uses the publishers.

    def _open_file(self) -> tuple[Iterator[None], Callable[[], bool]]:
        """What publishes one step at a time, and whether it may start."""
        config = self._config
        self._replay = replay = ResultReplay(
            self,
            Path(config.input).expanduser(),
            clock=config.clock,
            even_with_pictures=config.recorded_rays,
        )
        if replay.has_rays:
            listeners = config.wait_for_listeners if config.recorded_rays or replay.is_worn else 0
            return replay.play(config.speed, self._tick), lambda: replay.is_heard(listeners)
        source = open_source(config.input, config.topic)
        first = list(islice(source.frames, 1))
        has_depth = any(frame.depth is not None for frame in first)
        self._output = CameraOutput(self, config.frame_id, depth=has_depth)
        whole = replace(source, frames=(frame for frame in chain(first, source.frames)))
        steps = map(self._publish, paced(whole, config.speed).frames)
        return steps, lambda: self._output.listeners >= config.wait_for_listeners

    def _play(self, steps: Iterator[None], ready: Callable[[], bool]) -> None:
        while not ready() and not self._stopping.is_set():
            time.sleep(0.05)
        self._stopping.wait(_SETTLE_S)  # For the listeners' other subscriptions.
        for _ in steps:
            if self._stopping.is_set():
                return
        self._stopping.wait(_SETTLE_S)  # For them to finish the last frame.

    def _publish(self, frame: Frame) -> None:
        stamp_ns = frame.stamp_ns or round(frame.stamp * 1e9)
        self._tick(stamp_ns)
        if self._replay:
            self._replay.publish_frames_until(stamp_ns)
        self._output.publish(frame, self._intrinsics(frame), stamp_ns)
        if frame.index == 0 and self._playing:
            # A listener may find us seconds after we found it, and would miss the file's start.
            self._output.wait_until_received()

    def _tick(self, stamp_ns: int) -> None:
        if self._clock_output:
            self._clock_output.publish(Clock(clock=time_message(stamp_ns)))

    def _exit_when_played(self) -> None:
        if self._playing and self._playing.done():
            self._playing.result()
            raise Finished

    def _report(self) -> Report:
        assumed = "no intrinsics, so a 70° field is assumed: set camera_file"
        errors = [self._capture.check()] if self._capture else []
        return Report(errors, [assumed] if self._intrinsics.assumed else [])


def main() -> None:
    run(PlayerNode)
