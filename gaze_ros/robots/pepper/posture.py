"""The changes that show attention, and how to undo them. Every service is optional."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gaze_ros.robots.pepper.head import JOINTS, Angles
from gaze_ros.robots.pepper.session import RefusedError, Session

HEAD_SPEED = 0.05
"""As a share of the joints' top speed. Any faster, and its own camera loses the face."""
_AWARENESS = "ALBasicAwareness"
_EYES, _WHITE, _FADE_S = "FaceLeds", 0xFFFFFF, 0.1


class Posture:
    """It outlives a session, so that what a lost connection left changed is restored later."""

    def __init__(self, eye_colour: int) -> None:
        self._colour = eye_colour
        self._undo: dict[str, Callable[[Session], object]] = {}
        self.limits: dict[str, str] = {}
        """Why a part of the robot does nothing."""

    def light(self, session: Session) -> None:
        """Light the eyes."""
        with self._optional("eyes"):
            if "eyes" not in self._undo:
                self._undo["eyes"] = _eyes_as_they_are(session)
            session.call("ALLeds", "fadeRGB", _EYES, self._colour, _FADE_S)

    def turn(self, session: Session, angles: Angles) -> None:
        """Turn the head, but never wake the motors for it."""
        with self._optional("head"):
            if not session.call("ALMotion", "robotIsWakeUp"):
                raise RefusedError("its motors are off")
            # Awareness would fight for the head, and turn the base after it.
            with self._optional("awareness"):
                if "awareness" not in self._undo and _is_aware(session):
                    self._undo["awareness"] = lambda s: s.call(_AWARENESS, "resumeAwareness")
                    session.call(_AWARENESS, "pauseAwareness")
            if "head" not in self._undo:
                earlier = head_angles(session)
                self._undo["head"] = lambda s: _set_head(s, earlier)
            _set_head(session, angles)

    def restore(self, session: Session) -> None:
        """Undo each change, the newest first."""
        for part, undo in reversed(list(self._undo.items())):
            with self._optional(part):
                undo(session)
            del self._undo[part]

    @contextmanager
    def _optional(self, part: str) -> Iterator[None]:
        try:
            yield
            self.limits.pop(part, None)
        except RefusedError as error:
            self.limits[part] = f"the robot's {part} cannot be used: {error}"


def head_angles(session: Session) -> Angles:
    """As measured."""
    yaw, pitch = session.call("ALMotion", "getAngles", JOINTS, True)
    return float(yaw), float(pitch)


def _set_head(session: Session, angles: Angles) -> None:
    if session.call("ALMotion", "robotIsWakeUp"):
        session.call("ALMotion", "setAngles", JOINTS, list(angles), HEAD_SPEED)


def _is_aware(session: Session) -> bool:
    if not session.call(_AWARENESS, "isEnabled"):
        return False
    try:
        return not session.call(_AWARENESS, "isAwarenessPaused")
    except RefusedError:
        return True


def _eyes_as_they_are(session: Session) -> Callable[[Session], object]:
    """What sets each LED back. A robot that cannot tell gets its usual white."""
    try:
        names = session.call("ALLeds", "listGroup", _EYES)
        asked = [session.start("ALLeds", "getIntensity", name) for name in names]
        levels = dict(zip(names, map(session.finish, asked), strict=True))
    except RefusedError:
        return lambda later: later.call("ALLeds", "fadeRGB", _EYES, _WHITE, _FADE_S)
    return lambda later: [
        later.finish(future)
        for future in [later.start("ALLeds", "setIntensity", *level) for level in levels.items()]
    ]
