import math

import numpy as np
import pytest

from gaze_ros.core.geometry import angle_between
from gaze_ros.sim.cell.layout import EYES
from gaze_ros.training.real_errors import _fit
from gaze_ros.training.trials.table import GAPS, Experiment, row_of_objects, sit_down


@pytest.mark.parametrize("gap", GAPS)
def test_rows_are_laid_out_as_stated(gap):
    for run in range(60):
        row = row_of_objects(0, run, gap)[0][:-1]
        edges = np.array([(t.centre[0] - t.size[0] / 2, t.centre[0] + t.size[0] / 2) for t in row])
        assert edges[1:, 0] - edges[:-1, 1] == pytest.approx([gap, gap])
        assert all(0.05 <= t.size[0] <= 0.07 and math.dist(t.centre, EYES) >= 0.5 for t in row)


def test_a_persons_errors_are_recovered():
    rng, slopes = np.random.default_rng(0), np.array([[-0.1, 0, 0.05], [0, -0.2, 0]])
    looks = np.repeat(rng.uniform(-0.3, 0.3, (2000, 1, 3)), 3, axis=1)
    errors = (0.02, -0.05) + looks @ slopes.T + rng.normal(0, 0.03, (2000, 1, 2))
    errors = errors + rng.normal(0, 0.01, errors.shape)
    person = _fit(np.concatenate([errors, looks, np.full((2000, 3, 1), 0.1)], axis=-1))
    assert person.bias == pytest.approx((0.02, -0.05), abs=0.003)
    assert person.slopes == pytest.approx(slopes, abs=0.015)
    assert [*person.residual, *person.jitter] == pytest.approx([0.03, 0.03, 0.01, 0.01], abs=0.002)


def test_real_errors_do_not_average_away():
    misses = []
    for person in range(8):
        sitting = sit_down(Experiment(), "real-errors", 1.0, person)
        camera, target = sitting.sight.base_from_camera, np.array([0.26, -0.4, 0.05])
        rays = [frame[0].in_frame(camera) for frame in sitting.look(target, 20)]
        mean = np.mean([ray.raw_direction for ray in rays], axis=0)
        misses.append(angle_between(mean, target - np.mean([ray.origin for ray in rays], axis=0)))
    assert np.degrees(np.mean(misses)) > 3


def test_the_command_reports_every_cell(cli):
    rows = cli("trials", "--runs", 1, "--json").json
    assert len({(r["source"], r["calibrated"], r["camera_m"], r["gap_m"]) for r in rows}) == 36
    assert all(r["success"] + r["wrong"] + r["declined"] + r["not_placed"] == 1 for r in rows)
    assert all(r["success"] == 1 for r in rows if r["calibrated"] and r["gap_m"] == 0.3)
    assert cli("trials", "--runs", 0).refused("runs")


def test_hands_free_rates_are_reported(cli):
    rows = {r["method"]: r for r in cli("trials", "--idle-hours", 0.1, "--json").json}
    assert list(rows) == ["cube", "nod", "dwell"]
    assert all(row["confirms_when_meant"] > 0.6 for row in rows.values())


def test_rendered_visitors_are_greeted_for_a_long_look_only(cli):
    (looks,) = cli("encounters", "--rates", 10, "--looks", 6, "--seed", 1, "--json").json
    assert looks["on_time"] == 1 and abs(looks["median_delay_s"]) < 0.2
    (idle,) = cli("encounters", "--rates", 10, "--idle-minutes", 0.3, "--json").json
    assert idle["greeted"] == 0
    assert cli("encounters", "--distances", 100).refused("--distances")
