"""Rendered people before Pepper: who is greeted, and when."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.geometry import direction_from_angles
from gaze_ros.core.samples import GazeRay
from gaze_ros.core.transforms import about_z
from gaze_ros.intent.engagement import Engagement, EngagementConfig, Glimpse
from gaze_ros.intent.eye_contact import FACE_RADIUS, glimpse_of
from gaze_ros.robots.pepper.head import FACE, HEAD_FROM_CAMERA
from gaze_ros.sim.actor import Actor
from gaze_ros.sim.cell.layout import aimed
from gaze_ros.sim.sensor import D435_720P, PEPPER_QVGA, PEPPER_VGA
from gaze_ros.training.trials import workshop
from gaze_ros.training.trials.sights import RenderedSight
from gaze_ros.vision.detector import automatic_scale

CAMERAS = {"pepper-vga": PEPPER_VGA, "pepper-qvga": PEPPER_QVGA, "d435": D435_720P}
ON_TIME_S = 0.3
_PEOPLE_STREAM = 7004  # No training set has this seed.
_FACE, _D435_BESIDE = np.array(FACE), np.array([0.05, -0.3, 0.05])
_LOOKS_A_PERSON, _IDLE_S_A_PERSON = 2, 60.0
_BEFORE_S, _PATIENCE_S = 0.9, 1.0
_GLANCE_S, _ELSEWHERE_S = (0.2, 0.9), (0.7, 4.0)
_ELSEWHERE_DEG, _PHONE_SHARE = (20, 50), 0.3


@dataclass(frozen=True)
class Encounters:
    """What to run."""

    camera: str
    rate_hz: float
    distance: float
    seed: int = 0
    model: str = "compact"
    portraits: Path | None = None
    engagement: EngagementConfig = EngagementConfig()  # noqa: RUF009


def sustained_looks(setting: Encounters, looks: int) -> dict[str, object]:
    """Each starts after a look elsewhere, and is on time within ON_TIME_S of `look_s`."""
    people = range(-(-looks // _LOOKS_A_PERSON))
    delays = [d for ds in workshop.on_every_core(partial(_delays, setting), people) for d in ds]
    greeted = [delay for delay in delays[:looks] if delay is not None]
    return _described(setting) | {
        "looks": looks,
        "on_time": sum(abs(delay) <= ON_TIME_S for delay in greeted) / looks,
        "greeted": len(greeted) / looks,
        "median_delay_s": round(median(greeted), 2) if greeted else None,
    }


def idle_minutes(setting: Encounters, minutes: float) -> dict[str, object]:
    """People who glance at the robot, look past it, and face it while they read a phone."""
    people = range(math.ceil(minutes * 60 / _IDLE_S_A_PERSON))
    each = partial(_greetings, setting, minutes * 60 / len(people))
    counts = workshop.on_every_core(each, people)
    return _described(setting) | {"minutes": minutes, "greeted": sum(counts)}


def _described(setting: Encounters) -> dict[str, object]:
    return {"camera": setting.camera, "rate_hz": setting.rate_hz, "distance_m": setting.distance}


class Meeting:
    """One person who stands before the robot, in its head's frame."""

    def __init__(self, setting: Encounters, person: int) -> None:
        self.rng = rng = np.random.default_rng([_PEOPLE_STREAM, setting.seed, person])
        who = workshop.person(rng, setting.portraits)
        bearing, rise = np.radians(rng.uniform((-20, 0), (20, 20)))
        towards = about_z(bearing) @ (math.cos(rise), 0, math.sin(rise))
        self._eyes, self._rate = _FACE + setting.distance * towards, setting.rate_hz
        ahead = about_z(math.radians(rng.uniform(-15, 15))) @ (-towards * (1, 1, 0))
        self._actor, self.stamp = Actor(self._eyes, ahead, rng), 0.0
        lens = _D435_BESIDE if setting.camera == "d435" else HEAD_FROM_CAMERA[:3, 3]
        pose = aimed(lens, self._eyes + setting.distance * rng.uniform(-0.15, 0.15, 3))
        camera = CAMERAS[setting.camera]
        tracker = workshop.tracker(setting.model, automatic_scale(camera.width * camera.height))
        self._sight = RenderedSight(
            who, self._eyes, pose, workshop.renderer(), tracker, rng, camera
        )

    def at_the_robot(self, seconds: float) -> Iterator[list[Glimpse]]:
        """Each frame of a look at its face."""
        return self._look(_FACE + self.rng.uniform(-0.04, 0.04, 3), seconds)

    def elsewhere(self, seconds: float) -> Iterator[list[Glimpse]]:
        """Each frame of a look in any direction from it, or down at a phone."""
        rng, frame = self.rng, aimed(_FACE, self._eyes)[:3, :3]
        if rng.random() < _PHONE_SHARE:
            below = direction_from_angles(np.radians(rng.uniform((-10, -35), (10, -20))))
            return self._look(self._eyes + 3 * frame @ below, seconds, rng.uniform(0.2, 0.6))
        turn, away = rng.uniform(0, math.tau), math.radians(rng.uniform(*_ELSEWHERE_DEG))
        if abs(math.sin(turn)) > 0.7:
            away = min(away, math.radians(30))
        sight = direction_from_angles(away * np.array([math.cos(turn), math.sin(turn)]))
        return self._look(self._eyes + 3 * frame @ sight, seconds)

    def _look(
        self, target: Array, seconds: float, head_share: float | None = None
    ) -> Iterator[list[Glimpse]]:
        self._actor.look_at(target, head_share)
        for _ in range(round(seconds * self._rate)):
            self.stamp += 1 / self._rate
            seen = self._sight.see(self._actor.step(1 / self._rate), self.stamp)
            yield list(map(self._glimpse, seen))

    def _glimpse(self, ray: GazeRay) -> Glimpse:
        pose = self._sight.base_from_camera
        facing = -pose[:3, :3] @ ray.face.camera_from_head[:, 2] if ray.face else None
        return glimpse_of(ray.in_frame(pose), _FACE, FACE_RADIUS, facing)


def _delays(setting: Encounters, person: int) -> Sequence[float | None]:
    meeting, look_s, delays = Meeting(setting, person), setting.engagement.look_s, []
    for _ in range(_LOOKS_A_PERSON):
        engagement, delay = Engagement(setting.engagement), None
        for glimpses in meeting.elsewhere(_BEFORE_S):
            engagement.update(meeting.stamp, glimpses)
        # The eyes arrive at some time between two frames.
        due = meeting.stamp + 0.5 / setting.rate_hz + look_s
        for glimpses in meeting.at_the_robot(look_s + _PATIENCE_S):
            engagement.update(meeting.stamp, glimpses)
            if engagement.served:
                delay = meeting.stamp - due
                break
        delays.append(delay)
    return delays


def _greetings(setting: Encounters, seconds: float, person: int) -> int:
    meeting, engagement, count = Meeting(setting, person), Engagement(setting.engagement), 0
    rng, glanced = meeting.rng, True
    while meeting.stamp < seconds:
        glanced = not glanced and rng.random() < 0.6
        look, lasts = (
            (meeting.at_the_robot, _GLANCE_S) if glanced else (meeting.elsewhere, _ELSEWHERE_S)
        )
        for glimpses in look(rng.uniform(*lasts)):
            engagement.update(meeting.stamp, glimpses)
            if engagement.served:
                count, engagement = count + 1, Engagement(setting.engagement)
    return count
