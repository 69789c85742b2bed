import numpy as np
import pytest

from gaze_ros.core.errors import InputError
from gaze_ros.intent.personal_calibration import Looks, calibrate
from gaze_ros.intent.spots import read_spots

GRID = np.array([(yaw, pitch) for yaw in (-25, 0, 25) for pitch in (-35, -15, 5)], float)


def looks(measured, true=GRID):
    return Looks(np.radians(measured), np.radians(true), np.full(len(true), np.radians(6)))


def seen_by(rng, true=GRID):
    gain, offset = rng.uniform(0.7, 1.1, 2), rng.normal(0, 5, 2)
    return lambda angles=true: angles * gain + offset + rng.normal(0, 0.7, angles.shape)


@pytest.mark.parametrize("seed", range(20))
def test_offset_and_gain_are_undone_and_stray_looks_are_dropped(seed):
    rng = np.random.default_rng(seed)
    model = seen_by(rng)
    measured, strays = model(), rng.choice(9, seed % 3, replace=False)
    measured[strays] += rng.choice([-1, 1], (len(strays), 2)) * rng.uniform(
        12, 25, (len(strays), 2)
    )
    result = calibrate(looks(measured), "w")
    assert set(np.flatnonzero(~result.kept)) == set(strays)
    elsewhere = rng.uniform([-25, -35], [25, 5], (100, 2))
    assert np.degrees(looks(model(elsewhere), elsewhere).errors(result.profile).mean()) < 2


def test_the_held_out_error_is_not_flattered_by_the_fit():
    noisy = looks(GRID + np.random.default_rng(0).normal(0, 3, GRID.shape))
    result = calibrate(noisy, "w")
    assert result.held_out > 1.1 * noisy.subset(result.kept).errors(result.profile).mean()


def test_spots_in_a_row_leave_the_other_gain_alone():
    row = np.column_stack([np.linspace(-20, 20, 5), np.full(5, -30.0)])
    profile = calibrate(looks(seen_by(np.random.default_rng(1), row)(), row), "w").profile
    assert profile.gain[1] == pytest.approx(1, abs=0.05)


def test_too_few_looks_or_the_wrong_order_are_refused():
    with pytest.raises(InputError, match="only 4 looks"):
        calibrate(looks(GRID[:4], GRID[:4]), "w")
    with pytest.raises(InputError, match="their order"):
        calibrate(looks(GRID[::-1]), "w")


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("", "5 to 50 spots"),
        ("- {position: [0, 400, 300]}", "spot 5, line 6: it is over 20 m"),
        ("- {positon: [0, 0, 0]}", "did you mean `position`"),
        ("- {position: [0, 0]}", "3 numbers"),
        ("- {position: [0, 0, 0], start_s: 1}", "overlap"),
    ],
)
def test_bad_spots_files(tmp_path, last, cause):
    (tmp_path / "spots.yaml").write_text("spots:\n" + "- {position: [0, 0, 0]}\n" * 4 + last)
    with pytest.raises(InputError, match=cause):
        read_spots(tmp_path / "spots.yaml")
