"""Plans, against MuJoCo's own model of the FR3 and its maker's collision meshes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaze_ros.core.transforms import moved
from gaze_ros.robots.franka.planner import Planner, PlannerConfig, PlanningError
from gaze_ros.sim.cell.franka import SimulatedFranka
from gaze_ros.sim.cell.layout import EYES, standing
from gaze_ros.sim.cell.model import cell_spec, mujoco

PLANNER, SPOT = Planner(), np.array([0.5, 0.2, 0])
BOX = standing("box", 0.4, -0.2, (0.07, 0.04, 0.08), turn=0.4)


def plan(item=BOX, others=(), spot=SPOT, eyes=EYES, planner=PLANNER):
    return planner.plan(planner.arm.home, item, spot, [item, *others], np.array([eyes]))


def test_kinematics_and_solids_match_the_makers_model():
    franka, rng, arm = (
        SimulatedFranka(cell_spec([]).compile()),
        np.random.default_rng(0),
        PLANNER.arm,
    )
    model, data = franka.model, franka.data
    for _ in range(20):
        data.qpos[:7] = joints = rng.uniform(arm.lower, arm.upper)
        mujoco.mj_kinematics(model, data)
        hand = data.body("hand")
        tcp = hand.xpos + hand.xmat.reshape(3, 3)[:, 2] * 0.1034
        assert_allclose(PLANNER.kinematics.tcp(joints)[:3, 3], tcp, atol=1e-6)
        for geom in np.flatnonzero((model.geom_dataid >= 0) & (model.geom_bodyid > 3)):
            mesh = model.mesh(model.geom_dataid[geom])
            vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            point = data.geom_xmat[geom].reshape(3, 3) @ rng.choice(vertices) + data.geom_xpos[geom]
            speck = standing("speck", 0, 0, (0.002,) * 3)
            speck.pose[:3, 3] = point
            assert PLANNER.clearance.obstacle(joints[None], [speck], 0.005) == "speck"


@pytest.mark.parametrize("arm", ["fr3", "panda"])
@pytest.mark.parametrize("seed", range(6))
def test_any_plan_is_slow_smooth_straight_and_within_limits(seed, arm):
    rng, planner = np.random.default_rng(seed), Planner(PlannerConfig(arm=arm))
    item = standing(
        "box", *rng.uniform((0.35, -0.3), (0.6, 0.1)), (0.07, 0.04, 0.08), turn=rng.uniform(-3, 3)
    )
    result, last = plan(item, planner=planner), planner.arm.home
    for name, move in result.moves.items():
        assert_allclose(move.positions[0], last, atol=1e-4)
        last, steps = move.positions[-1], np.diff(move.times)[:, None]
        assert ((planner.arm.lower < move.positions) & (move.positions < planner.arm.upper)).all()
        assert (np.abs(np.diff(move.positions, axis=0) / steps) <= 0.3 * planner.arm.speeds).all()
        assert (
            np.abs(np.diff(move.velocities, axis=0) / steps) <= 0.3 * planner.arm.accelerations
        ).all()
        assert not move.velocities[[0, -1]].any()
        points = np.array([planner.kinematics.tcp(q)[:3, 3] for q in move.positions])
        assert np.linalg.norm(np.diff(points, axis=0) / steps, axis=1).max() <= 0.2505
        if name in ("descending", "lifting", "lowering", "retreating"):
            assert np.ptp(points[:, :2], axis=0).max() < 2e-4
    fingers = planner.kinematics.tcp(result.moves["lifting"].positions[0])[:3, 1]
    assert abs(fingers @ item.pose[:3, 1]) == pytest.approx(1) and result.width == 0.04
    assert_allclose(moved(result.placed.pose, (0, 0, -0.04)), SPOT, atol=1e-6)


def test_a_close_neighbour_turns_the_grasp_and_a_wall_raises_the_path():
    item = standing("box", 0.45, -0.2, (0.06, 0.04, 0.08))
    assert plan(item, [standing("near", 0.45, -0.15, (0.06, 0.04, 0.08))]).width == 0.06
    wall = replace(standing("wall", 0.5, 0, (0.5, 0.02, 0.24)), role="obstacle")
    carrying = plan(item, [wall]).moves["carrying"]
    assert PLANNER.kinematics.tcp(carrying.positions[len(carrying.times) // 2])[2, 3] > 0.3


@pytest.mark.parametrize(
    ("given", "state", "words"),
    [
        ({"item": standing("far", 0.75, 0.6, (0.05,) * 3)}, "unreachable", "reach"),
        ({"item": standing("behind", -0.5, 0.2, (0.05,) * 3)}, "unreachable", "workspace"),
        ({"item": standing("wide", 0.4, 0, (0.1,) * 3)}, "unreachable", "wider"),
        ({"others": [standing("mug", *SPOT[:2], (0.06,) * 3)]}, "blocked", "place spot.*mug"),
        ({"others": [standing("wall", 0.5, 0.02, (0.6, 0.02, 0.45))]}, "blocked", "wall"),
        ({"planner": Planner(PlannerConfig(table_height=0.062))}, "blocked", "table"),
        ({"eyes": (0.6, -0.3, 0.4)}, "person_too_close", "head"),
    ],
)
def test_what_cannot_be_done_safely_is_named(given, state, words):
    with pytest.raises(PlanningError, match=words) as caught:
        plan(**given)
    assert caught.value.state == state
