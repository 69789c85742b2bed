import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support import CAMERA, degrees_between

from gaze_ros import Camera
from gaze_ros.networks.crop import EYE_BAND
from gaze_ros.vision.landmarks import AVERAGE_FACE, eye_centres
from gaze_ros.vision.lifting import head_rotation, locate_eyes
from gaze_ros.vision.normalisation import View

WIDE = Camera(700, 690, 650, 350, 1280, 720, (-0.25, 0.08, 0.002, -0.001, 0))


def heads(seed, count=40):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        position = rng.uniform(0.4, 1.5) * np.append(rng.uniform([-0.5, -0.3], [0.5, 0.3]), 1)
        rotation = Rotation.from_euler("yxz", rng.uniform(-25, 25, 3), degrees=True).as_matrix()
        yield position, rotation, AVERAGE_FACE @ rotation.T + position


@pytest.mark.parametrize("camera", [CAMERA, WIDE])
def test_eyes_are_level_and_in_place_and_the_way_back_is_exact(camera):
    for position, _, face in heads(0):
        pixels = camera.project(face)
        view = View.of(camera, pixels, EYE_BAND)
        patch_points = view.to_patch(pixels)
        assert_allclose(eye_centres(patch_points), [[27.5, 29.5], [99.5, 29.5]], atol=0.4)
        assert_allclose(view.to_picture(patch_points), pixels, atol=0.2)
        assert degrees_between(view.direction(np.zeros(2)), -position) < 0.4
        assert_allclose(view.angles(view.direction(np.array([0.4, -0.2]))), [0.4, -0.2])


@pytest.mark.parametrize("camera", [CAMERA, WIDE])
def test_a_spot_in_the_picture_lands_where_the_geometry_says(camera):
    for _, _, face in heads(1, count=15):
        pixels = camera.project(face)
        picture, spot = np.zeros((720, 1280), np.uint8), np.round(pixels[0]).astype(int)
        cv2.circle(picture, spot.tolist(), 2, 255, -1)
        view = View.of(camera, pixels, EYE_BAND)
        moments = cv2.moments(view.cut(picture))
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        assert_allclose(centre, view.to_patch(spot[None])[0], atol=0.5)


def test_a_large_face_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (720, 640))
    pixels = CAMERA.project(AVERAGE_FACE + np.array([0, 0, 0.17]))
    assert View.of(CAMERA, pixels, EYE_BAND).cut(stripes).std() < 5


def test_head_pose_and_distance_from_size_are_recovered():
    for position, rotation, face in heads(2):
        pixels = CAMERA.project(face)
        view = View.of(CAMERA, pixels, EYE_BAND)
        found = head_rotation(view, -rotation[:, 2])
        assert np.degrees(Rotation.from_matrix(found.T @ rotation).magnitude()) < 0.5
        origin, source = locate_eyes(view, pixels, found, None)
        assert source == "face_size"
        assert np.linalg.norm(origin - position) < 0.06 * np.linalg.norm(position)


@pytest.mark.parametrize(
    ("value", "holes", "source", "z"),
    [
        (np.uint16(1100), 0.0, "depth", 1.1),
        (np.float32(1.1), 0.4, "depth", 1.1),
        (np.uint16(1100), 0.95, "face_size", 1.0),
        (np.float32(np.nan), 0.0, "face_size", 1.0),
        (np.float32(1100), 0.0, "face_size", 1.0),
    ],
)
def test_depth_is_a_robust_median_or_gives_way(value, holes, source, z):
    rng, depth = np.random.default_rng(3), np.full((720, 1280), value)
    depth[rng.random(depth.shape) < 0.15] *= 2
    depth[rng.random(depth.shape) < holes] = 0
    pixels = CAMERA.project(AVERAGE_FACE + np.array([0, 0, 1.0]))
    for image in (depth, depth[::2, ::2]):
        origin, said = locate_eyes(View.of(CAMERA, pixels, EYE_BAND), pixels, np.eye(3), image)
        assert said == source
        assert_allclose(origin, (0, 0, z), atol=0.01)
