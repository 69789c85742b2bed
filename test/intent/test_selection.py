import math
from dataclasses import replace

import numpy as np
import pytest

from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import unit
from gaze_ros.core.samples import GazeRay
from gaze_ros.intent.selection import SelectionConfig, Selector
from gaze_ros.intent.targets import Targets
from gaze_ros.sim.cell.layout import standing

EYES, LENS, WALL = np.array([0, -0.5, 0.4]), np.array([0, 0.5, 0.3]), np.array([2, 1, 1.5])
CUP, TIN = standing("cup", -0.2, 0, (0.06,) * 3), standing("tin", 0.2, 0, (0.06,) * 3)
TRAY, BIN, CUBE = (
    replace(standing(name, x, y, (0.08, 0.08, height)), role=role)
    for name, x, y, height, role in (
        ("tray", -0.6, 0, 0.002, "spot"),
        ("bin", 0.6, 0, 0.002, "spot"),
        ("cube", 0, -0.2, 0.06, "cube"),
    )
)
SIGMA = math.radians(4)


class Scenario:
    def __init__(self, rate=30, things=(CUP, TIN, TRAY, BIN, CUBE), **settings):
        self.selector, self.things = Selector(SelectionConfig(**settings)), things
        self.rate, self.now, self.orders = rate, 0.0, []

    def look(self, seconds, pitch=None, **targets):
        """Each person's target is a thing, a point, or None for shut eyes."""
        for frame in range(round(seconds * self.rate)):
            self.now += 1 / self.rate
            rays = [self._ray(*entry) for entry in targets.items()]
            pitches = pitch and {"ada": pitch(frame / self.rate)}
            order = self.selector.update(
                self.now, rays, self.things, lens=LENS, head_pitches=pitches
            )
            self.orders += [order] if order else []
        return self.selector.proposal

    def claimed(self):
        self.look(2.3, ada=LENS)
        assert self.selector.control.operator == "ada"
        return self

    def _ray(self, who, target):
        direction = unit((WALL if target is None else getattr(target, "centre", target)) - EYES)
        return GazeRay(
            id=who,
            stamp=self.now,
            origin=EYES,
            direction=direction,
            raw_direction=direction,
            sigma=SIGMA,
            valid=target is not None,
        )


def test_probabilities_are_true_frequencies_for_people_with_that_cone():
    rng, row = (
        np.random.default_rng(0),
        [standing(f"{k}", 0.07 * k, 0, (0.06,) * 3) for k in range(5)],
    )
    targets, claimed, right = Targets(row), [], []
    for truth in rng.integers(5, size=3000):
        gaze = unit(row[truth].centre + rng.uniform(-0.03, 0.03, 3) - EYES)
        shares = targets.probabilities(EYES, unit(rng.normal(gaze, SIGMA / 1.51)), SIGMA)
        assert shares.sum() == pytest.approx(1)
        claimed.append(shares[:-1].max() / shares[:-1].sum())
        right.append(shares[:-1].argmax() == truth)
    claimed, right = np.array(claimed), np.array(right)
    for band in (claimed < 0.65, claimed > 0.8):
        assert right[band].mean() == pytest.approx(claimed[band].mean(), abs=0.06)


def test_a_long_thing_is_looked_at_along_its_length():
    long, short = (Targets([standing("a", 0, 0, (side, 0.04, 0.04))]) for side in (0.6, 0.04))
    at_the_end = unit((0.27, 0, 0.02) - EYES)
    assert long.probabilities(EYES, at_the_end, SIGMA)[0] > 0.6
    assert short.probabilities(EYES, at_the_end, SIGMA)[0] < 0.1


def test_a_minute_between_two_objects_is_no_surer_than_a_frame():
    close = (CUP, standing("mug", -0.13, 0, (0.06,) * 3), TRAY)
    scenario = Scenario(things=close).claimed()
    assert scenario.look(60, ada=(close[0].centre * 0.52 + close[1].centre * 0.48)) is None
    assert 0.45 < scenario.selector.dwell.probability("cup") < 0.55
    assert scenario.selector.reason().startswith("cannot tell cup from mug")
    assert scenario.selector.targets.confusable(EYES, 1.5 * SIGMA)[:2] == ("cup", "mug")
    assert Targets([CUP, TIN]).confusable(EYES, 1.5 * SIGMA) is None


@pytest.mark.parametrize("rate", [10, 30, 90])
def test_a_look_proposes_after_the_same_time_at_any_rate_and_orders_nothing(rate):
    scenario = Scenario(rate).claimed()
    assert scenario.look(0.8, ada=CUP) is None
    assert 0.6 < scenario.selector.progress < 1
    assert scenario.look(0.3, ada=CUP).item is CUP
    scenario.look(5, ada=CUBE)
    scenario.look(30, ada=CUP)
    assert scenario.orders == [] and scenario.selector.proposal is None


def test_a_blink_pauses_a_look_and_shut_eyes_end_it():
    scenario = Scenario().claimed()
    for shut_s, proposed in ((1.0, False), (0.2, True)):
        scenario.look(1, ada=WALL)
        scenario.look(0.6, ada=CUP)
        scenario.look(shut_s, ada=None)
        assert bool(scenario.look(0.5, ada=CUP)) == proposed


def test_a_confirmation_names_one_open_proposal_once():
    scenario = Scenario().claimed()
    first, selector = scenario.look(1.2, ada=CUP), scenario.selector
    second = scenario.look(1.2, ada=BIN)
    assert (first.spot, second.spot, second.item) == (TRAY, BIN, CUP)
    for wrong in (first.id, "", "cup"):
        with pytest.raises(InputError):
            selector.confirm(scenario.now, wrong)
    assert selector.confirm(scenario.now, second.id).id == second.id
    with pytest.raises(InputError):
        selector.confirm(scenario.now, second.id)


def test_a_press_meant_for_the_earlier_proposal_confirms_nothing():
    scenario = Scenario().claimed()
    scenario.look(2, ada=CUP)
    while scenario.look(1 / 30, ada=TIN).item is CUP:
        pass
    with pytest.raises(InputError):
        scenario.selector.press(scenario.now)
    scenario.look(0.4, ada=TIN)
    assert scenario.selector.press(scenario.now).item is TIN


def test_a_bystander_neither_proposes_nor_inherits():
    scenario = Scenario(hands_free="cube")
    assert scenario.look(3, ada=CUP, bob=TIN) is None
    scenario.look(3, ada=LENS, bob=LENS)
    with pytest.raises(InputError, match="several people"):
        scenario.selector.control.claim()
    scenario.look(3, ada=LENS, bob=TIN)
    scenario.look(3, ada=WALL, bob=LENS)
    proposal = scenario.look(1.2, ada=CUP, bob=TIN)
    assert proposal.item is CUP
    assert scenario.look(3, bob=CUBE) is None and scenario.orders == []
    assert scenario.selector.control.operator is None
    with pytest.raises(InputError):
        scenario.selector.confirm(scenario.now, proposal.id)


def test_a_proposal_ends_with_silence_or_when_its_object_moves():
    scenario = Scenario().claimed()
    proposal = scenario.look(1.2, ada=CUP)
    scenario.things = (standing("cup", -0.3, 0.1, (0.06,) * 3), TIN, TRAY)
    assert scenario.look(0.1, ada=WALL) is None
    proposal = scenario.look(1.2, ada=TIN)
    with pytest.raises(InputError):
        scenario.selector.confirm(scenario.now + 1, proposal.id)


def dip(time):
    return -0.25 * math.sin(math.pi * min(time / 0.6, 1)) ** 2


@pytest.mark.parametrize("method", ["cube", "nod", "dwell"])
@pytest.mark.parametrize("gesture", ["cube", "nod", "dwell", "glance down"])
def test_each_hands_free_method_answers_only_its_own_gesture(method, gesture):
    scenario = Scenario(hands_free=method).claimed()
    scenario.look(1.2, ada=TIN)
    target = {"cube": CUBE, "glance down": EYES - (0.3, 0, 1)}.get(gesture, TIN)
    scenario.look(
        3.5 if gesture == "dwell" else 1.9,
        dip if gesture in ("nod", "glance down") else lambda _: 0.01,
        ada=target,
    )
    assert [order.item for order in scenario.orders] == [TIN] * (method == gesture)


def test_confirmed_picks_teach_the_bias_to_that_operator_alone():
    scenario, shares = Scenario(refine=True).claimed(), []
    for _ in range(4):
        proposal = scenario.look(1.5, ada=CUP.centre + (0, 0, 0.07))
        shares.append(scenario.selector.dwell.probability("cup"))
        scenario.selector.confirm(scenario.now, proposal.id)
        scenario.look(1, ada=WALL)
    assert shares == sorted(shares) and shares[-1] > shares[0] + 0.02
    scenario.look(1)
    scenario.claimed().look(1.5, ada=CUP.centre + (0, 0, 0.07))
    assert scenario.selector.dwell.probability("cup") == pytest.approx(shares[0], abs=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_only_a_timely_confirmation_of_the_operators_own_look_orders(seed):
    rng, scenario = np.random.default_rng(seed), Scenario(rate=10).claimed()
    selector, made, used = scenario.selector, {}, set()
    choices = [CUP, TIN, BIN, CUBE, LENS, LENS, WALL, None]
    for _ in range(120):
        people = {who: choices[rng.integers(8)] for who in ("ada", "bob") if rng.random() < 0.9}
        selector.paused = rng.random() < 0.05
        if proposal := scenario.look(rng.uniform(0.1, 2.5), **people):
            if proposal.id not in made:
                assert people.get(selector.control.operator) in (proposal.item, proposal.spot)
            made.setdefault(proposal.id, (proposal.stamp, selector.control.operator))
        name = rng.choice([*made][-2:] or [""])
        try:
            order = selector.confirm(scenario.now, name) if rng.random() < 0.4 else None
        except InputError:
            continue
        if order:
            assert order.id == name and name not in used and not selector.paused
            assert scenario.now - made[name][0] <= 8 and made[name][1] == selector.control.operator
            used.add(name)
    assert scenario.orders == [] and made
