import numpy as np
import pytest
from support import degrees_between

from gaze_ros.core.geometry import direction_from_angles
from gaze_ros.vision.smoothing import FixationFilter


def filtered(degrees, rate):
    steady = FixationFilter(0.15)
    directions = direction_from_angles(np.radians(degrees))
    return np.array([steady.update(k / rate, d, np.radians(6)) for k, d in enumerate(directions)])


@pytest.mark.parametrize("seed", range(5))
def test_fixations_are_steadied_and_jumps_take_no_time(seed):
    rng = np.random.default_rng(seed)
    steps = rng.uniform(8, 20, (10, 2)) * np.resize([1, -1], 10)[:, None]
    truth = np.repeat(steps.cumsum(axis=0), 30, axis=0)
    raw = truth + rng.normal(0, 0.8, truth.shape)
    true_directions = direction_from_angles(np.radians(truth))
    errors = degrees_between(filtered(raw, 30), true_directions)
    raw_errors = degrees_between(direction_from_angles(np.radians(raw)), true_directions)
    assert errors.mean() < 0.6 * raw_errors.mean()
    assert errors[::30] == pytest.approx(raw_errors[::30])


def test_a_small_step_settles_alike_at_two_frame_rates():
    slow, fast = (filtered([[0, 0]] + [[1, 0]] * (3 * rate // 10), rate)[-1] for rate in (10, 60))
    assert degrees_between(slow, fast) < 0.01
    assert degrees_between(slow, direction_from_angles(np.radians([1, 0]))) < 0.2
