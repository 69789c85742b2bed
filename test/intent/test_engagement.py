import math

import numpy as np
import pytest

from gaze_ros.core.geometry import unit
from gaze_ros.core.samples import GazeRay
from gaze_ros.core.transforms import about_z
from gaze_ros.intent.engagement import Engagement, EngagementConfig, Glimpse, Level
from gaze_ros.intent.eye_contact import glimpse_of

HERE, THERE = np.array([1.0, 0, 0]), np.array([1.0, 0.8, 0])
LOOK, AWAY, BLINK = 0.95, 0.0, None


class Room:
    def __init__(self, rate=10, **settings):
        self.engagement, self.rate = Engagement(EngagementConfig(**settings)), rate
        self.frame, self.changes = 0, []

    def run(self, seconds, **contacts):
        """People whose names start with `b` stand apart from the others."""
        for _ in range(round(seconds * self.rate)):
            stamp, before = self.frame / self.rate, self.engagement.served
            people = [Glimpse(n, THERE if n[0] == "b" else HERE, c) for n, c in contacts.items()]
            self.engagement.update(stamp, people)
            if (served := self.engagement.served) is not before:
                self.changes.append((pytest.approx(stamp, abs=0.11), served and served.id))
            self.frame += 1
        return self


def ray(eyes, target, sigma_deg=6.0, valid=True):
    aim, sigma = unit(np.subtract(target, eyes)), math.radians(sigma_deg)
    return GazeRay(
        id="a", stamp=0, origin=eyes, direction=aim, raw_direction=aim, sigma=sigma, valid=valid
    )


@pytest.mark.parametrize("seed", range(5))
def test_contact_is_the_face_and_not_the_tablet_from_any_side(seed):
    rng = np.random.default_rng(seed)
    turn, face = about_z(rng.uniform(0, 7)), rng.normal(size=3)

    def contact(aside, up, head_up=None, **more):
        facing = None if head_up is None else turn @ unit([-1, 0, head_up])
        look = ray(face + turn @ HERE, face + turn @ (0, aside, up), **more)
        return glimpse_of(look, face, 0.1, facing).contact

    assert contact(0, 0) > 0.9 and contact(0.05, -0.05) > 0.7
    assert contact(0, -0.35) < 0.1 and contact(0.3, 0) < 0.05
    assert contact(0.15, 0) == pytest.approx(contact(-0.15, 0)) and contact(0.15, 0) < contact(
        0, 0.15
    )
    assert contact(0.4, 0, sigma_deg=19) < 0.1 and contact(0, 0, valid=False) is None
    assert glimpse_of(ray(face + HERE, face + 2 * HERE), face, 0.1).contact < 1e-6
    for up in (0.22, -0.15):
        assert contact(0, up, head_up=1.5 * up) < 0.5 < contact(0, up, head_up=0) == contact(0, up)
    assert min(contact(0, 0, head_up) for head_up in (-3, 3)) > 0.8


@pytest.mark.parametrize("rate", [10, 30])
def test_two_fixations_at_opposite_edges_of_the_face_are_two_looks(rate):
    def engaged_at(later_up):
        engagement = Engagement()
        for frame in range(4 * rate):
            look = ray(HERE, (0, 0, -0.1 if frame < rate else later_up))
            engagement.update(frame / rate, [glimpse_of(look, np.zeros(3), 0.1)])
            if engagement.served:
                return frame / rate

    assert engaged_at(0) == pytest.approx(1.5, abs=0.1)
    assert 2.5 <= engaged_at(0.16) < 2.9


@pytest.mark.parametrize("rate", [10, 30])
def test_times_are_seconds_whatever_the_rate(rate):
    room = Room(rate).run(1, a=AWAY).run(3, a=LOOK).run(5, a=AWAY)
    assert room.changes == [(2.5, "a"), (6.99, None)]


@pytest.mark.parametrize("rate", [10, 30])
def test_a_blink_or_a_doubt_does_not_end_a_look_but_glances_do_not_add_up(rate):
    blinking = Room(rate).run(0.6, a=LOOK).run(0.1, a=AWAY).run(0.2, a=BLINK).run(1, a=LOOK)
    assert blinking.changes == [(1.5, "a")]
    assert Room(rate).run(2, a=LOOK).run(9, a=0.3).changes == [(1.5, "a")]
    assert Room(rate).run(0.9, a=LOOK).run(9, a=0.3).changes == []
    room = Room(rate).run(5, a=0.4)
    for pause in (AWAY, BLINK) * 10:
        room.run(1, a=LOOK).run(0.6, a=pause)
    assert room.changes == []


def test_one_person_is_served_until_they_are_done():
    room = Room().run(1, a=LOOK, b=AWAY).run(10, a=0.6, b=LOOK).run(2, a=AWAY, b=LOOK)
    assert list(map(room.engagement.level, room.engagement.visitors)) == [
        Level.DISENGAGING,
        Level.ENGAGING,
    ]
    assert room.run(2, a=AWAY, b=LOOK).changes == [(1.5, "a"), (14, "b")]


def test_the_cooldown_holds_and_a_broken_track_is_the_same_visitor():
    room = Room().run(2, a=LOOK).run(1).run(2, a2=LOOK).run(3.5, a2=AWAY).run(6, a2=LOOK)
    assert room.changes == [(1.5, "a"), (8, None), (13, "a")]
    assert room.run(10).run(2, a3=LOOK).changes[-1] == (26, "a3")


def test_a_frozen_camera_makes_no_long_look_and_ends_an_engagement():
    room = Room().run(0.5, a=LOOK)
    room.frame += 20
    assert room.run(1, a=LOOK).changes == []
    room.run(1, a=LOOK).engagement.tick(100.0)
    assert room.engagement.served is None and room.engagement.visitors == []
