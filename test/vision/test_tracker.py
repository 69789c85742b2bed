"""The whole tracker, on rendered people whose truth is exact."""

import cv2
import numpy as np
import pytest
from skimage import data
from support import CAMERA, degrees_between, looking

from gaze_ros import Camera, GazeTracker, Profile
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import direction_from_angles
from gaze_ros.vision.detector import DetectorConfig, FaceDetector


@pytest.fixture(scope="module")
def shared_tracker():
    return GazeTracker(CAMERA, threads=1)


@pytest.fixture
def tracker(shared_tracker):
    shared_tracker.reset()
    return shared_tracker


@pytest.fixture
def play(studio, tracker):
    """The rays for each scene, which is a list of poses."""

    def run(scenes, rate=15, start=0.0):
        frames = (studio.frame(*poses, stamp=start + k / rate) for k, poses in enumerate(scenes))
        return [tracker.process(frame.rgb, frame.stamp) for frame in frames]

    return run


def towards(yaw, pitch):
    return direction_from_angles(np.radians([yaw, pitch]))


def test_rays_match_the_truth_all_over_the_picture(studio, tracker):
    rng, errors = np.random.default_rng(0), []
    for who in range(8):
        at = rng.uniform([-0.35, -0.15, 0.7], [0.35, 0.15, 1.1])
        target = np.append(rng.uniform(-0.35, 0.35, 2), 0)
        pose = looking(target, at=at, who=who, right=(1, rng.uniform(-0.25, 0.25), 0))
        frame = studio.frame(pose, depth=True)
        tracker.reset()
        (ray,) = tracker.process(frame.rgb, 0.0, frame.depth)
        assert (ray.valid, ray.depth_source) == (True, "depth")
        assert np.linalg.norm(ray.origin - at) < 0.02
        assert np.linalg.norm(ray.direction) == pytest.approx(1)
        assert degrees_between(-ray.face.camera_from_head[:, 2], pose.facing) < 12
        errors.append(degrees_between(ray.direction, pose.gaze))
    assert np.mean(errors) < 5


def test_a_face_at_one_and_a_half_metres_is_found_and_is_less_sure(play, tracker):
    ((far,),) = play([[looking(at=(0.2, 0, 1.5))]])
    tracker.reset()
    ((near,),) = play([[looking(at=(0, 0, 0.6))]])
    assert far.valid and far.depth_source == "face_size"
    assert far.origin[2] == pytest.approx(1.5, rel=0.15)
    assert far.sigma > near.sigma


def test_looking_down_at_a_table_keeps_the_track_and_is_no_blink(play):
    at = np.array([0, 0, 0.9])
    poses = [
        looking(at + 0.6 * towards(0, -down), at=at, facing=towards(0, -0.65 * down))
        for down in np.linspace(0, 45, 12)
    ]
    rays = [ray for (ray,) in play([[pose] for pose in poses])]
    assert len({ray.id for ray in rays}) == 1
    assert all(ray.valid for ray in rays)
    assert degrees_between(rays[-1].direction, poses[-1].gaze) < 10


def test_a_fast_turn_keeps_the_track(play):
    yaws = [*range(0, 60, 6), *range(60, -61, -6)]
    results = play([[looking(towards(yaw, 0) * 9, facing=towards(yaw, 0))] for yaw in yaws], 30)
    assert len({ray.id for (ray,) in results}) == 1


def test_a_blink_is_invalid_and_a_wink_is_not(play):
    blinks = [(0, 0), (0.5, 0.5), (1, 1), (1, 1), (0.5, 0.5), (0, 0), (1, 0)]
    rays = [ray for (ray,) in play([[looking(blink=blink)] for blink in blinks])]
    assert [rays[k].valid for k in (0, 2, 3, 5, 6)] == [True, False, False, True, True]
    assert rays[3].face.closed_for >= 2 / 15 - 1e-9
    assert rays[6].face.eyes_closed[0] > 0.5 > rays[6].face.eyes_closed[1]
    assert len({ray.id for ray in rays}) == 1


def test_a_mask_leaves_the_gaze_readable(studio, tracker):
    pose = looking((0.3, 0.1, 0))
    rgb = studio.frame(pose).rgb
    (bare,) = tracker.process(rgb, 0.0)
    rgb[385:490, 565:720] = (170, 200, 225)
    (masked,) = tracker.follow(rgb, 1.0, boxes=[bare.face.box])
    assert masked.valid and degrees_between(masked.direction, bare.direction) < 4


def test_covered_eyes_widen_the_cone(studio, tracker):
    rgb = studio.frame(looking()).rgb
    (bare,) = tracker.process(rgb, 0.0)
    rgb[342:378, 580:705] = 25
    (covered,) = tracker.estimator(CAMERA, rgb, [bare.face.landmarks])
    assert covered.sigma > 1.5 * bare.sigma


@pytest.mark.parametrize("seed", range(3))
def test_no_id_passes_between_people_who_cross(play, seed):
    rng = np.random.default_rng(seed)
    heights, depths = rng.normal(0, 0.01, 2), (0.9, rng.uniform(1.1, 1.25))
    scenes = [
        [
            looking(at=(side * x, heights[k], depths[k]), who=2 * seed + k)
            for k, side in enumerate((1, -1))
        ]
        for x in np.linspace(-0.2, 0.3, 26)
    ]
    owners, results = {}, play(scenes)
    for poses, rays in zip(scenes, results, strict=True):
        eyes = CAMERA.project([pose.position for pose in poses])
        for ray in rays:
            apart = np.linalg.norm(eyes - CAMERA.project([ray.origin]), axis=1)
            if abs(apart[0] - apart[1]) > 15:
                assert owners.setdefault(ray.id, apart.argmin()) == apart.argmin()
    assert len(results[0]) == len(results[-1]) == 2


@pytest.mark.parametrize("gap", [0, 3])
def test_someone_else_in_the_same_place_inherits_no_id_and_no_profile(play, tracker, gap):
    ((first,),) = play([[looking(who=1)]])
    tracker.set_profile(first.id, Profile(tracker.estimator.weights.fingerprint, (0.3, 0)))
    ((corrected,), *_, (second,)) = play(
        [[looking(who=1)], *[[]] * gap, [looking(who=2)]], start=0.1
    )
    assert degrees_between(corrected.direction, first.direction) == pytest.approx(17.2, abs=2)
    assert second.id != first.id and second.id not in tracker.calibrated
    assert degrees_between(second.direction, (0, 0, -1)) < 9
    play([[looking(who=2)]] * 3, rate=3, start=0.5)
    assert tracker.calibrated == []


def test_a_short_absence_keeps_the_id_and_a_long_one_does_not(play):
    here = [looking()]
    results = play([here, [], [], here, *[[]] * 8, *[here] * 5], rate=10)
    assert results[1] == results[2] == []
    assert results[0][0].id == results[3][0].id != results[-1][0].id


def test_the_id_comes_back_after_something_passes_before_the_face(studio, tracker):
    rgb = studio.frame(looking()).rgb
    spoilt = rgb.copy()
    spoilt[280:480, 560:720] += (
        np.random.default_rng(0).integers(0, 2, (25, 20, 1), np.uint8).repeat(8, 0).repeat(8, 1)
        * 25
    )
    ids = [
        [r.id for r in tracker.process(p, k / 30)] for k, p in enumerate([rgb, spoilt, spoilt, rgb])
    ]
    assert ids[0] == ids[3] != ids[1]


def test_stamps_that_stand_still_leave_no_ghost_and_still_find_people(studio, tracker):
    scenes = [[], [looking()], []]
    assert [len(tracker.process(studio.frame(*poses).rgb, 0.0)) for poses in scenes] == [0, 1, 0]


def test_a_replay_repeats_exactly_and_a_jump_back_starts_afresh(studio):
    frames = [studio.frame(looking((k / 9, 0, 0)), stamp=5 + k / 30) for k in range(4)]
    trackers = GazeTracker(CAMERA), GazeTracker(CAMERA)
    one, other = ([t.process(frame.rgb, frame.stamp)[0] for frame in frames] for t in trackers)
    assert [(r.id, *r.direction) for r in one] == [(r.id, *r.direction) for r in other]
    assert len(one[0].id) == 5 and one[0].id.isalpha()
    assert trackers[0].process(frames[0].rgb, 1.0)[0].id != one[0].id


def test_the_detectors_box_on_something_else_gives_no_face(tracker):
    rgb = cv2.resize(data.stereo_motorcycle()[0], (1280, 720))  # Not a training background.
    corners = np.random.default_rng(0).uniform(0, [1100, 600], (60, 2))
    boxes = [*np.hstack([corners, corners + 120]), [np.nan] * 4, [9, 9, 9, 9], [-1e9, 0, 1e9, 9e9]]
    assert tracker.follow(rgb, 0.0, boxes=boxes) == []


@pytest.mark.parametrize("detector", ["hog", "cnn"])
def test_both_detectors_find_the_astronaut(detector):
    config = DetectorConfig(detector=detector, detection_scale=1.0)
    ((left, top, right, bottom),) = FaceDetector(config).detect(data.astronaut()[:256, 100:356])
    assert left < 100 < 150 < right and top < 100 < 145 < bottom


def test_a_real_portrait_looks_into_the_lens_and_mirrors():
    rgb, tracker = data.astronaut(), GazeTracker(Camera.from_field(512, 512))
    (ray,), (mirrored,) = tracker.process(rgb, 0.0), tracker.process(rgb[:, ::-1], 9.0)
    assert degrees_between(ray.direction, -ray.origin) < 7
    assert degrees_between(mirrored.direction, ray.direction * (-1, 1, 1)) < 3


def test_bad_arguments_are_named(tracker):
    rgb = np.zeros((720, 1280, 3), np.uint8)
    for arguments, cause in [
        ((rgb[:480], 0.0), "camera's shape"),
        ((rgb.astype(float), 0.0), "uint8"),
        ((None, 0.0), "NoneType"),
        ((rgb, np.nan), "stamp"),
        ((rgb, 0.0, np.zeros((480, 640), np.uint16)), "aligned"),
    ]:
        with pytest.raises(InputError, match=cause):
            tracker.process(*arguments)
    with pytest.raises(InputError, match="calibrate person"):
        tracker.set_profile("bcdfg", Profile("other weights"))
    with pytest.raises(InputError, match="nobody has the id"):
        tracker.set_profile("bcdfg", Profile(tracker.estimator.weights.fingerprint))
    with pytest.raises(InputError, match="threads is 0"):
        GazeTracker(CAMERA, threads=0)
