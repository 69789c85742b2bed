"""Labels against the pixels that were drawn."""

from dataclasses import replace

import numpy as np
import pytest
from support import CAMERA, looking, person

from gaze_ros import Camera
from gaze_ros.core.geometry import angles_from_direction, direction_from_angles
from gaze_ros.sim.renderer import Lighting
from gaze_ros.sim.sensor import d435_depth
from gaze_ros.sim.snapshots import random_pose

CLOSE_UP = Camera(4000, 4000, 300, 100, 600, 200)
NO_GLINTS = replace(Lighting.room(), glint_strengths=(0, 0))


def blue_irises(studio, pose):
    """A mask of the irises, found by their colour alone."""
    marked = {"iris_colour": (0, 0, 1), "lash_density": 0, "lid_shadow": 0}
    wearer = replace(pose.person, glasses=None, appearance=pose.person.appearance | marked)
    black = np.zeros((200, 600, 3), np.uint8)
    rgb = studio.renderer.draw(CLOSE_UP, [replace(pose, person=wearer)], NO_GLINTS, black)
    return rgb[..., 2].astype(int) > rgb[..., 0].astype(int) + 30


@pytest.mark.parametrize("yaw", [-20, 0, 15])
def test_the_iris_is_drawn_where_a_12_mm_eyeball_puts_it(studio, yaw):
    at = np.array([0, 0, 0.8])
    pose = looking(at + 50 * direction_from_angles(np.radians([yaw, 0])), widen=np.array([4, 4]))
    _, columns = np.nonzero(blue_irises(studio, pose))
    halves = columns[columns < 300], columns[columns >= 300]
    drawn = np.mean([(half.min() + half.max()) / 2 for half in halves])
    pixels_per_mm = 4000 / 0.8 * pose.person.metres_per_mm
    expected = 10.45 * np.sin(np.radians(yaw) * pose.person.turn_gain)
    assert (drawn - 300) / pixels_per_mm == pytest.approx(expected, abs=0.5)
    labelled = CLOSE_UP.project([pose.points()["l_pupil"], pose.points()["r_pupil"]])[:, 0].mean()
    assert abs(drawn - labelled) < 0.5 * pixels_per_mm


def test_lids_follow_the_gaze_and_only_a_blink_shuts_them(studio):
    level, down, blink = looking(), looking((0, 0.6, 0)), looking(blink=(1, 1))
    assert down.points()["l_upper2"][1] > level.points()["l_upper2"][1] + 0.003
    assert (down.closed, blink.closed) == ([False, False], [True, True])
    assert blue_irises(studio, down).sum() > 300 and blue_irises(studio, blink).sum() == 0


def test_poses_cover_the_stated_range():
    rng = np.random.default_rng(0)
    poses = [random_pose(person(1), rng) for _ in range(2000)]
    head, gaze = np.degrees(angles_from_direction([[p.facing, p.gaze] for p in poses])).transpose(
        1, 0, 2
    )
    assert head[:, 0].min() < -58 and head[:, 0].max() > 58
    assert (gaze[:, 1] < -48).sum() > 10 and (gaze[:, 1] > 25).sum() > 10


def test_depth_is_metric_and_its_noise_grows_with_distance_squared(studio):
    pose = looking(at=(0.1, 0, 1.2))
    studio.frame(pose)
    nose = pose.points()["nose"]
    column, row = CAMERA.project([nose])[0].round().astype(int)
    assert studio.renderer.depth(CAMERA)[row, column] == pytest.approx(nose[2], abs=0.004)
    near, far = (d435_depth(np.full((200, 200), z), np.random.default_rng(0)) for z in (1.0, 2.0))
    assert far[far > 0].std() == pytest.approx(4 * near[near > 0].std(), rel=0.1)
    assert 0.01 < (near == 0).mean() < 0.2
