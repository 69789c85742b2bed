"""The state machine on the simulated arm, judged by the physics."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import Proposal
from gaze_ros.robots.franka.driver import Result
from gaze_ros.robots.franka.pick_place import PickPlaceConfig
from gaze_ros.robots.franka.states import LATCHED, STEPS
from gaze_ros.sim.cell.layout import EYES, standing
from gaze_ros.sim.cell.rehearsal import Rehearsal, is_placed

CAN = standing("can", 0.42, -0.08, (0.06, 0.06, 0.1), "cylinder")
SPOT = replace(standing("spot", 0.42, 0.1, (0.1, 0.1, 0.002)), role="spot")
HELD_IN = ("grasping", "lifting", "carrying", "lowering")


def run(cell, seconds):
    for _ in range(round(seconds / 0.05)):
        cell.tick()


def until(cell, state):
    for _ in range(1000):
        if cell.machine.state == state:
            return cell
        cell.tick()
    raise AssertionError(f"{cell.machine.state}: {cell.machine.detail}")


def picking(state, things=(CAN, SPOT)):
    cell = Rehearsal(things)
    if state == "rising":
        cell.order(CAN, SPOT)
        run(until(cell, "descending"), 1.5)
        cell.machine.stop()
        run(cell, 1)
        cell.machine.reset()
    cell.order(CAN, SPOT)
    return until(cell, state)


def assert_stays(cell, state):
    """The arm comes to rest, stays so, takes no order, and does not move when reset."""
    run(until(cell, state), 0.5)
    joints = cell.franka.joints
    run(cell, 1.5)
    with pytest.raises(InputError, match=state):
        cell.order(CAN, SPOT)
    cell.franka.reflex = False
    run(cell, 0.5)
    assert cell.machine.state == state
    cell.machine.reset()
    run(cell, 1.5)
    assert cell.machine.state == "idle"
    assert_allclose(cell.franka.joints, joints, atol=0.003)


@pytest.mark.parametrize(
    "item",
    [
        CAN,
        standing("box", 0.5, -0.3, (0.1, 0.03, 0.07), turn=1),
        standing("ball", 0.5, -0.2, (0.055,) * 3, "sphere"),
    ],
)
def test_each_shape_is_placed(item):
    assert is_placed([item, SPOT], item, SPOT)


@pytest.mark.parametrize("state", ["idle", *STEPS])
def test_stop_works_in_every_state_and_keeps_hold(state):
    cell = Rehearsal([CAN, SPOT]) if state == "idle" else picking(state)
    run(cell, 0 if state == "opening" else 0.3 if state in ("grasping", "releasing") else 1)
    assert cell.machine.state == state
    before = cell.machine.planner.kinematics.tcp(cell.franka.joints)[:3, 3]
    cell.machine.stop()
    assert_stays(cell, "stopped")
    tcp = cell.machine.planner.kinematics.tcp(cell.franka.joints)[:3, 3]
    assert np.linalg.norm(tcp - before) < 0.01
    if state in HELD_IN:
        assert_allclose(cell.franka.pose_of("can")[:3, 3], tcp - (0, 0, 0.025), atol=0.006)
        assert cell.franka.width == pytest.approx(0.06, abs=0.003)
        with pytest.raises(InputError, match="pick_place/release"):
            cell.order(CAN, SPOT)
        cell.machine.release()
        assert until(cell, "idle").franka.width > 0.078


@pytest.mark.parametrize("which", ["stamp", "hand_stamp"])
def test_stale_joint_states(which):
    cell = picking("carrying")
    live, frozen = cell.franka.measured, cell.franka.data.time
    cell.franka.measured = lambda: replace(live(), **{which: frozen})
    until(cell, "stale_state")
    cell.franka.measured = live
    assert_stays(cell, "stale_state")


def test_a_reflex_from_an_unknown_obstacle():
    cell = Rehearsal([replace(standing("shelf", 0.42, -0.08, (0.3, 0.3, 0.18)), role="obstacle")])
    cell.things = [CAN, SPOT]
    cell.order(CAN, SPOT)
    while cell.machine.state in STEPS:
        cell.tick()
    assert cell.machine.state == "reflex"
    with pytest.raises(InputError, match="recover the arm"):
        cell.machine.reset()


@pytest.mark.parametrize("answer", [Result.REFUSED, Result.FAILED])
def test_a_reflex_is_named_though_its_goal_ends_before_the_arm_reports_it(answer):
    cell = picking("approaching")
    cell.franka.follow = lambda _, done: done(answer, "")
    while cell.machine.state in STEPS:
        cell.tick()
    cell.franka.reflex = True
    assert_stays(cell, "reflex")


def test_a_reflex_latches_after_the_arm_has_recovered():
    cell = picking("carrying")
    cell.franka.reflex = True
    assert_stays(cell, "reflex")


@pytest.mark.parametrize(
    ("answer", "state"),
    [(Result.REFUSED, "goal_refused"), (Result.DONE, "motion_failed"), (None, "motion_failed")],
    ids=["refused", "success without arriving", "no answer"],
)
def test_a_controller_that_does_not_move(answer, state):
    cell = picking("approaching")
    cell.franka.follow = lambda _, done: answer and done(answer, "")
    assert_stays(cell, state)


@pytest.mark.parametrize(
    ("taken_in", "state"), [("descending", "empty_grasp"), ("carrying", "dropped")]
)
def test_the_object_is_taken_away(taken_in, state):
    cell = picking(taken_in)
    cell.franka.put("can", (0, 0.6, 0.05))
    assert_stays(cell, state)


def test_a_hand_that_calls_an_empty_grasp_a_success():
    cell = picking("descending")
    cell.franka.put("can", (0, 0.6, 0.05))
    grasp = cell.franka.grasp
    cell.franka.grasp = lambda width, force, done: grasp(width, force, done, band=(1, 1))
    assert_stays(cell, "empty_grasp")


def test_an_unreachable_object():
    cell = Rehearsal([CAN, SPOT])
    cell.order(standing("far", 0.78, 0.6, CAN.size), SPOT)
    assert_stays(cell, "unreachable")
    assert_allclose(cell.franka.joints, cell.franka.arm.home, atol=0.003)


def test_someone_leans_in():
    cell = picking("lifting")
    cell.eyes = np.array([EYES, (0.65, -0.1, 0.3)])
    assert_stays(cell, "person_too_close")


def test_the_default_is_a_dry_run():
    cell = Rehearsal([CAN, SPOT], PickPlaceConfig())
    cell.order(CAN, SPOT)
    run(cell, 3)
    assert cell.machine.plan and "dry run" in cell.machine.detail
    with pytest.raises(InputError):
        cell.machine.release()
    assert_allclose(cell.franka.joints, cell.franka.arm.home, atol=0.003)


@pytest.mark.parametrize("seed", range(15))
def test_under_random_events_only_a_fresh_order_from_idle_moves_the_arm(seed):
    rng, cell = np.random.default_rng(seed), Rehearsal([CAN, SPOT])
    machine, franka, ids, allowed = cell.machine, cell.franka, set(), False
    follow = franka.follow

    def checked(trajectory, done):
        assert allowed
        follow(trajectory, done)

    franka.follow = checked
    for _ in range(40):
        event, before = (
            rng.choice(["order", "order", "stop", "reset", "reflex", "wait", "wait"]),
            machine.state,
        )
        with suppress(InputError):
            if event == "order":
                name, age = f"{rng.integers(12)}", rng.choice([0, 0, 5, -5])
                allowed |= before == "idle" and name not in ids and age == 0
                ids.add(name)
                stamp = franka.data.time - age
                machine.order(
                    Proposal(id=name, stamp=stamp, item=CAN, probability=1, spot=SPOT, eyes=EYES),
                    [CAN],
                )
            elif event in ("stop", "reset"):
                getattr(machine, event)()
        franka.reflex = event == "reflex"
        allowed &= machine.state in STEPS
        run(cell, rng.uniform(0.05, 2 if event == "wait" else 0.3))
        if event == "stop" or (before in LATCHED and event != "reset"):
            assert machine.state in LATCHED
        allowed &= machine.state in STEPS
