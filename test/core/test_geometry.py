import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from gaze_ros import Camera, GazeRay
from gaze_ros.core import geometry
from gaze_ros.core.errors import InputError


def ray(origin, direction, valid=True):
    direction = geometry.unit(direction)
    return GazeRay(
        id="a",
        stamp=0,
        origin=np.array(origin, float),
        direction=direction,
        raw_direction=direction,
        sigma=0.1,
        valid=valid,
    )


@pytest.mark.parametrize(
    ("degrees", "direction"),
    [((0, 0), (0, 0, -1)), ((90, 0), (1, 0, 0)), ((0, 30), (0, -0.5, -(0.75**0.5)))],
)
def test_angles_follow_the_stated_signs(degrees, direction):
    assert_allclose(geometry.direction_from_angles(np.radians(degrees)), direction, atol=1e-12)


def test_angles_come_back():
    angles = np.random.default_rng(0).uniform([-3, -1.5], [3, 1.5], (200, 2))
    assert_allclose(geometry.angles_from_direction(geometry.direction_from_angles(angles)), angles)


def test_a_frame_is_a_rotation_along_its_direction_even_if_that_is_the_hint():
    for forward in [*np.random.default_rng(1).normal(size=(100, 3)), np.array([2.0, 0, 0])]:
        frame = geometry.frame_along(forward)
        assert_allclose(frame.T @ frame, np.eye(3), atol=1e-12)
        assert np.linalg.det(frame) == pytest.approx(1)
        assert_allclose(frame[:, 2], forward / np.linalg.norm(forward))


def test_a_look_meets_the_table():
    table = (0, 0.4, 0), (0, 1, 0)
    assert_allclose(ray((0, 0, 1), (0, 4, -3)).hit_plane(*table), (0, 0.4, 0.7))
    assert ray((0, 0, 1), (0, -4, -3)).hit_plane(*table) is None
    assert ray((0, 0, 1), (0, 0, -1)).hit_plane(*table) is None
    assert ray((0, 0, 1), (0, 4, -3), valid=False).hit_plane(*table) is None


def test_a_ray_along_an_axis_meets_the_near_side_of_a_box():
    box = (0, 0, 0), (0.2, 0.2, 0.4)
    assert_allclose(ray((0.05, 0, 1), (0, 0, -1)).hit_box(*box), (0.05, 0, 0.2))
    assert ray((0.15, 0, 1), (0, 0, -1)).hit_box(*box) is None
    assert ray((0, 0, 1), (0, 0, -1), valid=False).hit_box(*box) is None


def test_turned_boxes_agree_with_walking_along_the_ray():
    rng, hits = np.random.default_rng(2), 0
    for rotation in Rotation.random(200, rng).as_matrix():
        centre, size = rng.normal(0, 0.2, 3), rng.uniform(0.3, 1, 3)
        origin = rng.normal(0, 1, 3)
        look = ray(origin, rng.normal(0, 0.4, 3) - origin)
        walk = origin + np.linspace(0, 6, 12001)[:, None] * look.direction
        inside = (np.abs((walk - centre) @ rotation) <= size / 2).all(axis=1)
        hit = look.hit_box(centre, size, rotation)
        assert (hit is not None) == inside.any()
        if hit is not None:
            hits += 1
            assert_allclose(hit, walk[inside.argmax()], atol=1e-3)
    assert 40 < hits < 160


def test_distortion_is_the_radial_polynomial_and_is_undone():
    camera = Camera(900, 800, 640, 360, 1280, 720, (-0.2, 0, 0, 0, 0))
    shrink = 1 - 0.2 * (0.4**2 + 0.3**2)
    pixel = [[640 + 900 * 0.4 * shrink, 360 + 800 * 0.3 * shrink]]
    assert_allclose(camera.project([[0.8, 0.6, 2]]), pixel)
    assert_allclose(camera.rays(pixel), geometry.unit([[0.4, 0.3, 1]]), atol=1e-4)


@pytest.mark.parametrize("fx", [0, -900, np.nan])
def test_an_uncalibrated_camera_is_refused(fx):
    with pytest.raises(InputError, match="not calibrated"):
        Camera(fx, 900, 640, 360, 1280, 720)
