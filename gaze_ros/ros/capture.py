"""Reading a live camera on a thread of its own, through unplugging and hangs."""

import threading
import time
from collections.abc import Callable
from contextlib import closing

from gaze_ros.core.errors import GazeRosError
from gaze_ros.vision.sources.frame import Frame, Source


class Capture:
    """Hands each frame to `deliver`, and opens the source again whenever it fails."""

    def __init__(
        self,
        open_source: Callable[[], Source],
        deliver: Callable[[Frame], None],
        *,
        retry_s: float = 1.0,
        hung_after_s: float = 20.0,
    ) -> None:
        self._open, self._deliver = open_source, deliver
        self._retry_s, self._hung_after_s = retry_s, hung_after_s
        self._problem, self.delivered = "", 0
        self._start()

    def check(self) -> str:
        """What is wrong, or "". Call it now and then: it also replaces a thread that hangs."""
        if time.monotonic() - self._alive_at > self._hung_after_s:
            # A call into a driver cannot be interrupted, so that thread is left to it.
            self._cancelled.set()
            self._problem = "the camera's driver hangs: unplug the camera and plug it in again"
            self._start()
        return self._problem

    def stop(self) -> None:
        """Release the camera, unless its driver hangs."""
        self._cancelled.set()
        self._thread.join(timeout=2.0)

    def _start(self) -> None:
        self._cancelled, self._alive_at = threading.Event(), time.monotonic()
        self._thread = threading.Thread(target=self._run, args=[self._cancelled], daemon=True)
        self._thread.start()

    def _run(self, cancelled: threading.Event) -> None:
        while not cancelled.is_set():
            try:
                with closing(self._open().frames) as frames:
                    for frame in frames:
                        if cancelled.is_set():
                            return
                        self._deliver(frame)
                        self._problem, self._alive_at = "", time.monotonic()
                        self.delivered += 1
            except GazeRosError as error:
                self._problem, self._alive_at = str(error), time.monotonic()
            cancelled.wait(self._retry_s)
