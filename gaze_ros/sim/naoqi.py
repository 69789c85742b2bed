"""A stand-in for Pepper: a real libqi server on loopback, with the services that we call.

`python -m gaze_ros.sim.naoqi` serves alone, and prints its URL and then each command as JSON.
"""

# ruff: noqa: N802
import json
import math
import signal
import time
from argparse import ArgumentParser
from collections.abc import Callable, Collection

from gaze_ros.core.errors import require

qi = require("qi", "pepper")

Report = Callable[..., None]
"""Gets the name and the arguments of each call that changes something."""

_TOP_SPEED = 7.3
_CHANNELS = ("Red", "Green", "Blue")


class _Service:
    def __init__(self, report: Report) -> None:
        self._report = report


@qi.multiThreaded()
class ALTextToSpeech(_Service):
    def say(self, text: str) -> None:
        self._report("say", text)

    def stopAll(self) -> None:
        self._report("stopAll")


@qi.multiThreaded()
class ALLeds(_Service):
    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self._levels = {f"Face/Led/{channel}": 1.0 for channel in _CHANNELS}

    def listGroup(self, group: str) -> list[str]:
        return list(self._levels)

    def getIntensity(self, name: str) -> float:
        return self._levels[name]

    def setIntensity(self, name: str, level: float) -> None:
        self._levels[name] = level
        self._report("setIntensity", name, level)

    def fadeRGB(self, group: str, colour: int, seconds: float) -> None:
        levels = (byte / 255 for byte in colour.to_bytes(3, "big"))
        self._levels = dict(zip(self._levels, levels, strict=True))
        self._report("fadeRGB", group, colour)


@qi.multiThreaded()
class ALMotion(_Service):
    def __init__(self, report: Report, *, awake: bool) -> None:
        super().__init__(report)
        self._awake, self._move = awake, (0.0, 1.0, [0.0, 0.0], [0.0, 0.0])

    def robotIsWakeUp(self) -> bool:
        return self._awake

    def getAngles(self, names: list[str], measured: bool) -> list[float]:
        started, takes, start, goal = self._move
        share = min((time.monotonic() - started) / takes, 1)
        eased = share * share * (3 - 2 * share)
        return [a + eased * (b - a) for a, b in zip(start, goal, strict=True)]

    def setAngles(self, names: list[str], angles: list[float], speed: float) -> None:
        start = self.getAngles(names, True)
        takes = 0.1 + 1.5 * math.dist(start, angles) / (speed * _TOP_SPEED)
        self._move = time.monotonic(), takes, start, angles
        self._report("setAngles", names, angles)


@qi.multiThreaded()
class ALBasicAwareness(_Service):
    _paused = False

    def isEnabled(self) -> bool:
        return True

    def isAwarenessPaused(self) -> bool:
        return self._paused

    def pauseAwareness(self) -> None:
        self._paused = True
        self._report("pauseAwareness")

    def resumeAwareness(self) -> None:
        self._paused = False
        self._report("resumeAwareness")


class StandIn:
    """Serves until it is closed."""

    def __init__(
        self, report: Report, port: int = 0, *, awake: bool = True, without: Collection[str] = ()
    ) -> None:
        qi.logging.setLevel(qi.logging.SILENT)
        self._session = qi.Session()
        self._session.listenStandalone(f"tcp://127.0.0.1:{port}")
        self._services = [ALTextToSpeech(report), ALLeds(report), ALBasicAwareness(report)]
        self._services.append(ALMotion(report, awake=awake))
        for service in self._services:
            if type(service).__name__ not in without:
                self._session.registerService(type(service).__name__, service)
        self.url = str(self._session.endpoints()[0])

    def close(self) -> None:
        """Stop serving."""
        self._session.close()


def main() -> None:
    parser = ArgumentParser(description="Serve a stand-in for Pepper on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--asleep", action="store_true", help="with its motors off")
    parser.add_argument("--without", nargs="*", default=[], metavar="SERVICE")
    arguments, stops = parser.parse_args(), {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)

    def report(*call: object) -> None:
        print(f"{json.dumps(call)}\n", end="", flush=True)

    robot = StandIn(report, arguments.port, awake=not arguments.asleep, without=arguments.without)
    print(robot.url, flush=True)
    signal.sigwait(stops)
    robot.close()


if __name__ == "__main__":
    main()
