"""A `Body` through libqi. A thread of its own does all the waiting."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from gaze_ros.core.config import setting
from gaze_ros.core.errors import DeviceError, InputError, require
from gaze_ros.robots.pepper.head import Angles
from gaze_ros.robots.pepper.posture import Posture, head_angles
from gaze_ros.robots.pepper.session import Login, RefusedError, Session, SessionConfig, url_of

_VOICE = "ALTextToSpeech"
_POLL_S, _RETRY_S, _SPEECH_FRESH_S = 0.1, 1.0, 1.0
_SLOWEST_LETTER_S, _LEAST_SPEECH_LIMIT_S = 0.25, 10.0


@dataclass(frozen=True, kw_only=True)
class NaoqiConfig(SessionConfig):
    """The connection, and the eyes."""

    eye_colour: str = setting("#20c0ff", "While engaged, as #RRGGBB.")


class Naoqi:
    """Keeps the robot as it is wanted, and reconnects. Speech that would be late is dropped."""

    def __init__(self, config: NaoqiConfig, on_head: Callable[[Angles], None]) -> None:
        """`on_head` gets the measured angles, on this object's thread."""
        if not re.fullmatch("#[0-9a-fA-F]{6}", config.eye_colour):
            raise InputError(f"eye_colour is {config.eye_colour!r}: write it as '#20c0ff'")
        require("qi", "pepper")
        self._url, self._timeout, self._on_head = url_of(config.robot), config.timeout_s, on_head
        self._login = Login(config) if self._url.startswith("tcps") else None
        self._posture = Posture(int(config.eye_colour[1:], 16))
        self._wanted: tuple[bool, Angles | None] = False, None
        self._speeches: deque[tuple[float, str]] = deque(maxlen=20)
        self._speaking: list[tuple[float, Any]] = []
        self._wake, self._closing = threading.Event(), threading.Event()
        self.problem, self.speech_problem = f"connecting to {self._url}", ""
        """Why the robot cannot be reached, and why it last failed to speak, or ""."""
        self._thread = threading.Thread(target=self._keep_connected, daemon=True)
        self._thread.start()

    @property
    def limits(self) -> list[str]:
        """What this robot cannot do."""
        return [self.speech_problem, *self._posture.limits.copy().values()]

    def say(self, words: str) -> bool:
        if words and not self.problem:
            self._speeches.append((time.monotonic(), words))
            self._wake.set()
        return not self.problem

    def attend(self, angles: Angles | None) -> None:
        self._wanted = True, angles
        self._wake.set()

    def relax(self) -> None:
        self._wanted = False, None
        self._wake.set()

    def close(self) -> None:
        """Restore the robot if it can be reached, and disconnect."""
        self._closing.set()
        self.relax()
        self._thread.join(4 * self._timeout)

    def _keep_connected(self) -> None:
        while not self._closing.is_set():
            try:
                with closing(Session(self._url, self._login, self._timeout)) as session:
                    self._serve(session)
            except DeviceError as error:
                self.problem = str(error)
            self._closing.wait(_RETRY_S)

    def _serve(self, session: Session) -> None:
        self._hush(session)
        self._speeches.clear()
        shown: tuple[bool, Angles | None] = False, None
        while True:
            self._wake.clear()
            last_round = self._closing.is_set()
            # A robot that thaws says whatever was sent while it was frozen. So ask first.
            session.ping()
            self.problem = ""
            self._speak(session)
            attending, angles = wanted = (False, None) if last_round else self._wanted
            if attending and not shown[0]:
                self._posture.light(session)
            if angles and wanted != shown:
                self._posture.turn(session, angles)
            if not attending:
                self._posture.restore(session)
            if last_round:
                return
            shown = wanted
            with suppress(RefusedError):
                self._on_head(head_angles(session))
            self._wake.wait(_POLL_S)

    def _speak(self, session: Session) -> None:
        while self._speeches:
            asked, words = self._speeches.popleft()
            if time.monotonic() - asked < _SPEECH_FRESH_S:
                start = max([asked, *(deadline for deadline, _ in self._speaking)])
                limit = _LEAST_SPEECH_LIMIT_S + _SLOWEST_LETTER_S * len(words)
                try:
                    self._speaking.append((start + limit, session.start(_VOICE, "say", words)))
                except RefusedError as error:
                    self.speech_problem = f"the robot cannot speak: {error}"
        for entry in [entry for entry in self._speaking if entry[1].isFinished()]:
            try:
                session.finish(entry[1])
                self.speech_problem = ""
            except RefusedError as error:
                self.speech_problem = f"the robot cannot speak: {error}"
            self._speaking.remove(entry)
        if self._speaking and time.monotonic() > self._speaking[0][0]:
            self.speech_problem = "the robot's speech did not end, and was cut off"
            self._hush(session)

    def _hush(self, session: Session) -> None:
        """Stop any speech of ours that was not seen to end."""
        if self._speaking:
            with suppress(RefusedError):
                session.call(_VOICE, "stopAll")
        self._speaking = []
