"""10,000 seeded sequences of events against each state machine, judged by rules kept apart."""

import copy
import math
import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import Proposal
from gaze_ros.intent.engagement import Engagement, Glimpse
from gaze_ros.robots.franka.driver import Measured, Result
from gaze_ros.robots.franka.pick_place import PickPlace, PickPlaceConfig
from gaze_ros.robots.franka.states import LATCHED, STEPS
from gaze_ros.robots.pepper.greeter import Greeter, GreeterConfig
from gaze_ros.sim.cell.layout import EYES, standing

SEQUENCES = 10_000
CAN = standing("can", 0.42, -0.08, (0.06, 0.06, 0.1), "cylinder")
SPOT = replace(standing("spot", 0.42, 0.1, (0.1, 0.1, 0.002)), role="spot")
ORDER = Proposal(id="", stamp=0, item=CAN, probability=1, spot=SPOT, eyes=EYES)
EVENTS = {"finish": 24, "order": 6, "reset": 3, "wait": 2} | dict.fromkeys(
    ("stop", "release", "refuse", "fail", "late", "silence", "reflex", "jump", "drop", "restart"),
    0.5,
)


class Arm:
    """Does what it is told when the test lets it, and checks that it may be told."""

    def __init__(self, home):
        self.joints, self.width, self.pending, self.answered = home, 0.08, None, []
        self.may_move = self.may_open = self.halted = False

    def follow(self, trajectory, done):
        assert self.may_move
        self.pending = done, trajectory.positions[-1], self.width

    def open_hand(self, done):
        assert self.may_open or (self.may_move and (self.width == 0.08 or self.is_over_spot()))
        self.pending = done, self.joints, 0.08

    def grasp(self, width, force, done):
        assert self.may_move
        self.pending = done, self.joints, width

    def halt(self):
        self.halted = True

    def answer(self, result):
        if self.pending:
            done, *reached = self.pending
            if result is Result.DONE and not self.halted:
                self.joints, self.width = reached
            self.pending = None
            self.answered.append(done)
            done(result, "")


@pytest.fixture(scope="module")
def template():
    """Planning and clearance have their own tests. Here each is done once."""
    machine = PickPlace(PickPlaceConfig(motion=True), None, 0.0)
    plan, kinematics = machine.preview(ORDER, []), machine.planner.kinematics
    machine.planner.plan, machine.planner.clearance.gap_to_heads = lambda *_: plan, lambda *_: 1
    poses = {
        m.positions[-1].tobytes(): kinematics.tcp(m.positions[-1]) for m in plan.moves.values()
    }
    kinematics.tcp = lambda joints: poses.get(joints.tobytes(), np.eye(4))
    return machine, plan


def test_picks(template):
    reached, (prototype, plan) = set(), template
    for seed in range(SEQUENCES):
        rng, arm, now, used = random.Random(seed), Arm(prototype.planner.arm.home), 0.0, set()
        arm.is_over_spot = lambda arm=arm: np.allclose(
            arm.joints, plan.moves["lowering"].positions[-1]
        )
        machine = restarted(prototype, arm, now)
        for event in rng.choices(list(EVENTS), list(EVENTS.values()), k=40):
            before, arm.may_open = machine.state, False
            now += {"wait": 3, "jump": rng.choice([-100, 100])}.get(event, 0.05)
            with suppress(InputError):
                if event == "order":
                    machine.tick(now, measured(arm, now, event), EYES[None])
                    name, age = str(rng.randrange(6)), rng.choice([0, 0, 0, 5, -5])
                    scene = [ORDER.item] * (rng.random() < 0.9)
                    fresh = name not in used and not age and bool(scene) and arm.width in (0, 0.08)
                    arm.may_move |= machine.state == "idle" and fresh
                    arm.halted &= machine.state != "idle"
                    arm.may_open = arm.may_move and machine.state == "idle"
                    used.add(name)
                    machine.order(replace(ORDER, id=name, stamp=now - age), scene)
                elif event in ("stop", "reset", "release"):
                    arm.may_open = event == "release" and before == "idle"
                    getattr(machine, event)()
            if event in ("finish", "refuse", "fail"):
                arm.answer(
                    {"finish": Result.DONE, "refuse": Result.REFUSED}.get(event, Result.FAILED)
                )
            elif event == "late" and arm.answered:
                rng.choice(arm.answered)(Result.DONE, "")
            elif event == "drop" and arm.width < 0.08:
                arm.width = 0
            elif event == "restart":
                machine, before, used = restarted(prototype, arm, now), "idle", set()
            arm.may_open, arm.may_move = False, arm.may_move and machine.state in STEPS
            was_moving = machine.state in STEPS
            machine.tick(now, measured(arm, now, event), EYES[None])
            arm.may_move &= machine.state in STEPS
            if event in ("stop", "reflex") or (event == "silence" and was_moving):
                assert machine.state in LATCHED, seed
            if before in ("motion_failed", "goal_refused") and event == "reflex":
                assert machine.state == "reflex", seed
            elif before in LATCHED and event != "reset":
                assert machine.state == before, seed
            if before in STEPS and machine.state in LATCHED:
                assert arm.halted, seed
            reached.add(machine.state)
    assert reached >= {*STEPS, *LATCHED} - {"rising", "unreachable", "blocked", "person_too_close"}


def restarted(prototype, arm, now):
    machine = copy.copy(prototype)
    machine._driver, machine._used, machine.moved = arm, [], []
    machine._now = machine._not_before = now
    return machine


def measured(arm, now, event):
    stamp, fault = now - 2 * (event == "silence"), "a reflex" * (event == "reflex")
    return Measured(
        stamp=stamp, joints=arm.joints, speed=0, hand_stamp=stamp, width=arm.width, fault=fault
    )


class Body:
    def __init__(self):
        self.said, self.attending = [], False

    def say(self, words):
        return not self.said.append(words)

    def attend(self, _):
        self.attending = True

    def relax(self):
        self.attending = False


def test_engagement():
    places, greetings = {name: np.array([1, k, 0]) for k, name in enumerate("abc")}, 0
    for seed in range(SEQUENCES):
        rng, engagement, body, now = random.Random(seed), Engagement(), Body(), 0.0
        greeter = Greeter(GreeterConfig(greeting="hello", farewell="bye"), body)
        looks, met, ended = {name: [] for name in places}, set(), {}
        for _ in range(8):
            scene = {
                n: rng.choice([0.9, 0.9, 0.9, 0.4, 0.0, None]) for n in places if rng.random() < 0.7
            }
            if jump := rng.choice([0] * 12 + [-50, 50]):
                now, looks, ended = now + jump, {name: [] for name in places}, {}
            for frame in range(rng.randrange(1, 10)):
                now, before = now + 0.2, engagement.served
                engagement.update(now, [Glimpse(n, places[n], c) for n, c in scene.items()])
                served, spoken = engagement.served, len(body.said)
                greeter.serve(served and served.id)
                for name in scene:
                    looks[name] += [now] * (scene[name] == 0.9)
                if served and served is not before:
                    recent = [stamp for stamp in looks[served.id] if stamp > now - 3]
                    assert (
                        len(recent) >= 3 and now - recent[0] >= 1.2 and scene[served.id] >= 0.25
                    ), seed
                    assert now >= ended.get(served, -math.inf) + 4.99, seed
                    assert ("hello" in body.said[spoken:]) == (served.id not in met), seed
                    met.add(served.id)
                if before and served is not before and not (jump and frame == 0):
                    assert not [stamp for stamp in looks[before.id] if now - 2.99 < stamp < now], (
                        seed
                    )
                    ended[before] = now
                assert body.attending == bool(served), seed
        assert body.said == (["hello", "bye"] * 3)[: len(body.said)] and body.said.count(
            "hello"
        ) == len(met)
        greetings += len(met)
    assert greetings > SEQUENCES / 2
