import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import degrees_between

from gaze_ros import XRGazeTracker
from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import about_z, rotations
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.xr import hands
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.motion import Z_UP_FROM_Y_UP
from gaze_ros.xr.replay import estimate_all
from gaze_ros.xr.window import Stream

MOTION = simulated_recording(0, seed=900, seconds=6).motion
# Where each of OpenXR's and MediaPipe's joints is among ours. Those that we drop get the wrist.
OPENXR = [5, 5, 5, 6, 7, 0, 5, 8, 9, 10, 1, 5, 11, 12, 13, 2, 5, 14, 15, 16, 3, 5, 17, 18, 19, 4]
MEDIAPIPE = [5, 5, 6, 7, 0, 8, 9, 10, 1, 11, 12, 13, 2, 14, 15, 16, 3, 17, 18, 19, 4]


def pose(position, rotation):
    return [*position, *Rotation.from_matrix(rotation).as_quat()]


def give(tracker, motion, frame, joints=slice(None), axes=None):
    stamp, names = 100 + motion.stamps[frame], list(map(str, range(motion.objects.shape[1])))
    for side, points in zip(("left", "right"), motion.hands[frame], strict=True):
        tracker.add_hand(side, stamp, points[joints] if np.isfinite(points).all() else [])
    tracker.add_objects(stamp, names, motion.objects[frame])
    rotation = motion.head_rotation[frame] @ (np.eye(3) if axes is None else axes)
    tracker.add_head(stamp, pose(motion.head_position[frame], rotation))


def live(motion, joints=slice(None), axes=None, **settings):
    tracker, rays = XRGazeTracker(**settings), []
    for frame in range(len(motion.stamps)):
        give(tracker, motion, frame, joints, axes)
        rays.append(tracker.step())
    return np.array([ray.direction for ray in rays]), np.array([ray.sigma for ray in rays])


def shifted(motion, shift):
    places = ("head_position", "wrists", "hands", "objects")
    return replace(motion, **{name: getattr(motion, name) + shift for name in places})


@pytest.fixture(scope="module")
def plain():
    return live(MOTION)[0]


def test_quaternions_in_bulk():
    truth = Rotation.random(20, rng=np.random.default_rng(0))
    assert rotations(3 * truth.as_quat()) == pytest.approx(truth.as_matrix())


@pytest.mark.parametrize("clutter", [0, 40])
def test_a_replay_in_batches_gives_the_live_rays(clutter):
    extra = np.random.default_rng(0).normal((-0.4, 0, -0.6), 0.6, (1, clutter, 3))
    motion = replace(MOTION, objects=np.hstack([MOTION.objects, extra.repeat(180, axis=0)]))
    ((_, batched),) = estimate_all(XRModel.load(), motion, math.radians(30))
    assert degrees_between(live(motion)[0], batched.directions[:, -1]).max() < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_the_world_may_be_turned_and_moved(plain, seed):
    rng = np.random.default_rng(seed)
    turn = about_z(rng.uniform(0, 7))
    moved = live(shifted(MOTION.turned(turn), rng.normal(0, 10, 3)))[0]
    assert degrees_between(moved @ turn, plain).max() < 0.05


@pytest.mark.parametrize("joints", [OPENXR, MEDIAPIPE])
def test_openxr_conventions_and_each_skeleton(plain, joints):
    head_from_view = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])
    y_up = MOTION.turned(Z_UP_FROM_Y_UP.T)
    rays = live(y_up, joints, head_from_view, world="y_up", forward="-z")[0]
    assert degrees_between(rays @ Z_UP_FROM_Y_UP.T, plain).max() < 0.05


def test_a_bare_wrist_gets_the_static_hand():
    tracker, turn = XRGazeTracker(), about_z(1.0)
    give(tracker, MOTION, 0)
    tracker.add_hand("right", 100.001, [pose((0, 0, -0.4), turn)])
    tracker.add_head(100.001, pose(MOTION.head_position[0], MOTION.head_rotation[0]))
    tracker.step()
    hand = tracker.window.hands[0, -1]
    assert hand[1, 11] == pytest.approx(turn @ (0.093, 0.003, 0) + (0, 0, -0.4), abs=1e-3)
    assert hands.made_static(hand)[1] == pytest.approx(hand[1], abs=0.006)


def test_a_stream_interpolates_what_comes_in_any_order_and_holds_the_newest_briefly():
    stream, rng = Stream((1,)), np.random.default_rng(0)
    stamps = np.arange(2000) / 90
    for stamp in stamps[np.argsort(stamps + rng.uniform(0, 0.2, 2000))]:
        stream.add(stamp, 3 * stamp)
    times = stamps[-1] + np.array([-0.5, -0.123, 0, 0.1, 0.3])
    expected = [*3 * times[:3], 3 * stamps[-1], np.nan]
    assert stream.at(times)[0, :, 0] == pytest.approx(expected, nan_ok=True, abs=0.004)


def test_late_hands_change_little(plain):
    tracker, rays, rng = XRGazeTracker(), [], np.random.default_rng(0)
    arrival = np.arange(180) + rng.integers(0, 3, 180)
    for frame, stamp in enumerate(MOTION.stamps):
        for sent in np.flatnonzero(arrival == frame)[::-1]:
            tracker.add_hand("left", MOTION.stamps[sent], MOTION.hands[sent, 0])
            tracker.add_hand("right", MOTION.stamps[sent], MOTION.hands[sent, 1])
        tracker.add_objects(
            stamp, list(map(str, range(len(MOTION.objects[0])))), MOTION.objects[frame]
        )
        tracker.add_head(stamp, pose(MOTION.head_position[frame], MOTION.head_rotation[frame]))
        rays.append(tracker.step().direction)
    assert degrees_between(rays, plain).mean() < 1


def test_lost_inputs_widen_the_cone():
    no_objects = replace(MOTION, objects=MOTION.objects[:, :0])
    nothing = replace(no_objects, hands=MOTION.hands * np.nan)
    results = [live(motion) for motion in (MOTION, no_objects, nothing)]
    sigmas = [sigma.mean() for _, sigma in results]
    assert sigmas == sorted(sigmas) and degrees_between(results[2][0], MOTION.gaze).mean() < 20


@pytest.mark.parametrize("harm", ["gap", "recentring", "rewind"])
def test_a_break_starts_the_window_afresh(harm):
    later = {
        "gap": replace(MOTION, stamps=MOTION.stamps + 3),
        "recentring": shifted(MOTION.turned(about_z(1)), (0.5, 0, 0)),
        "rewind": replace(MOTION, stamps=MOTION.stamps - 50),
    }[harm]
    used, fresh = XRGazeTracker(), XRGazeTracker()
    for frame in range(50):
        give(used, MOTION, frame)
    for frame in range(50, 55):
        give(used, later, frame)
        give(fresh, later, frame)
        assert degrees_between(used.step().direction, fresh.step().direction) < 0.01


@pytest.mark.parametrize(
    ("motion", "joints", "words"),
    [
        (MOTION, slice(17), "17 joints"),
        (replace(MOTION, hands=MOTION.hands * 1000), slice(None), "millimetres"),
        (replace(MOTION, head_position=MOTION.head_position * 1000), slice(0), "millimetres"),
        (MOTION.turned(np.diag([1.0, -1, -1])), slice(None), "upside down"),
        (MOTION.turned(Z_UP_FROM_Y_UP.T), slice(None), "y_up"),
    ],
)
def test_wrong_conventions_are_named(motion, joints, words):
    with pytest.raises(InputError, match=words):
        live(motion, joints)
