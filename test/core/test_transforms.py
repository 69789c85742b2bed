import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import TransformTree, moved


@pytest.mark.parametrize("seed", range(10))
def test_a_lookup_agrees_with_world_poses_in_any_tree(seed):
    rng, tree = np.random.default_rng(seed), TransformTree()
    world = [(Rotation.identity(), np.zeros(3))]
    for child in range(1, 8):
        parent, turn, shift = rng.integers(child), Rotation.random(rng=rng), rng.normal(size=3)
        tree.add(f"{parent}", f"{child}", [*shift, *turn.as_quat()], None)
        world.append((world[parent][0] * turn, world[parent][0].apply(shift) + world[parent][1]))
    (a, b), point = rng.integers(8, size=2), rng.normal(size=3)
    expected = world[a][0].inv().apply(world[b][0].apply(point) + world[b][1] - world[a][1])
    assert_allclose(moved(tree.lookup(f"{a}", f"{b}", 5), point), expected, atol=1e-9)


def test_a_moving_link_is_interpolated_whichever_sign_its_quaternion_has():
    turns, tree = Rotation.from_euler("z", [[0.5], [0.7]]), TransformTree()
    tree.add("base", "head", [0, 0, 0, *turns[0].as_quat()], 1.0)
    tree.add("base", "head", [1, 0, 0, *-turns[1].as_quat()], 1.1)
    pose = tree.lookup("base", "head", 1.025)
    assert_allclose(pose[:3, :3], Slerp([1, 1.1], turns)(1.025).as_matrix(), atol=1e-3)
    assert pose[0, 3] == pytest.approx(0.25)
    with pytest.raises(InputError, match="not known at"):
        tree.lookup("base", "head", 2.0)
    with pytest.raises(InputError, match="does not join"):
        tree.lookup("base", "camera", 1.0)
