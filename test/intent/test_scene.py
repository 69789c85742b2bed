import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.spatial.transform import Rotation

from gaze_ros.core.errors import InputError
from gaze_ros.core.transforms import inverse, moved, rigid
from gaze_ros.intent.camera_calibration import fit_camera
from gaze_ros.intent.mount import Mount
from gaze_ros.intent.scene import Scene
from gaze_ros.intent.scene_file import read_scene
from gaze_ros.intent.tabletop import Namer, TabletopConfig, find_objects
from gaze_ros.sim.cell import layout
from gaze_ros.sim.cell.franka import SimulatedFranka
from gaze_ros.sim.cell.model import cell_spec
from gaze_ros.sim.cell.views import Views, prepare_for_views
from gaze_ros.sim.sensor import D435_720P, d435_depth

CUP = "{name: cup, position: [0.4, 0, 0.05], size: [0.06, 0.06, 0.1]"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"objects: [{CUP}, grasp_with: 0.05}}]", "did you mean `grasp_width`"),
        (f"objects: [{CUP}, place: bin}}]", "no spot"),
        (f"objects: [{CUP}, shape: cone}}]", "use one of box"),
        (f"objects: [{CUP}}}, {CUP}}}]", "2 things are called `cup`"),
        ("objects: [{name: a, position: [400, 0, 50], size: [60, 60, 100]}]", "give metres"),
        ("objects: [{name: a, position: [0.4, 0, 0]}]", "object 1, line 1: `size` is missing"),
        ("objects: {name: a}", "no list"),
        ("version: 2", "newer"),
    ],
)
def test_a_bad_scene_file_is_refused_with_its_cause(tmp_path, text, words):
    (tmp_path / "scene.yaml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_scene(tmp_path / "scene.yaml")


def test_sources_merge_expire_and_do_not_duplicate_a_renamed_object():
    scene, (can, box, _) = Scene(expiry=2), layout.demo_objects()
    scene.update(0, [can])
    scene.update(1, [box])
    scene.update(1.5, [layout.standing("7", *box.centre[:2] + 0.005, box.size)])
    assert [thing.name for thing in scene.at(1.9)] == ["can", "7"]
    assert [thing.name for thing in scene.at(2.1)] == ["7"]
    assert scene.at(-5) == ()


def test_rendered_objects_are_measured_to_millimetres_and_keep_their_names():
    truth, camera = layout.demo_objects(), layout.table_camera()
    spec = cell_spec(truth)
    prepare_for_views(spec)
    franka, rng, namer = SimulatedFranka(spec.compile()), np.random.default_rng(0), Namer()
    views = Views(franka.model)
    metres = views.room(franka.data.qpos, D435_720P, camera)[1]
    views.close()
    depths = [d435_depth(metres, rng) for _ in range(3)]
    first, second, third = (
        namer(find_objects(D435_720P, d, TabletopConfig(), camera)) for d in depths
    )
    assert first == [] and {t.name for t in second} == {t.name for t in third}
    for real in truth:
        (found,) = (t for t in third if real.holds(t.in_frame(camera).centre))
        assert_allclose(found.in_frame(camera).centre, real.centre, atol=0.005)
        assert_allclose(sorted(found.size), sorted(real.size), atol=0.007)
        assert found.shape == real.shape
    with pytest.raises(InputError, match="no table"):
        find_objects(D435_720P, depths[0], TabletopConfig(), rigid(None, (0, 0, 0.4)) @ camera)


@pytest.mark.parametrize("scene", ["080", "123", "130", "153"])
def test_real_painted_objects_are_found(shared, scene):
    stem = shared / "data/d435/tabletop" / f"000000{scene}"
    depth, mask = (np.array(Image.open(f"{stem}-{end}.png")) for end in ("opaque-depth-mm", "mask"))
    rows, columns = np.nonzero((mask.reshape(720, 1280, -1)[..., 0] > 0) & (depth > 0))
    rays = D435_720P.rays(np.column_stack([columns, rows]))
    points = rays / rays[:, 2:] * depth[rows, columns, None] / 1000
    found = find_objects(D435_720P, depth, TabletopConfig())
    assert np.any([thing.holds(points, 0.005) for thing in found], axis=0).mean() > 0.8
    assert len(found) <= 12


def sightings(rng, count=12, turn=0.4, spread=(0.2, 0.2, 0.2), noise=0.001):
    camera = rigid(Rotation.random(rng=rng).as_matrix(), rng.normal(size=3))
    turns = Rotation.from_rotvec(rng.normal(0, turn, (count, 3))).as_matrix()
    marker, places = rng.uniform(-0.1, 0.1, 3), rng.uniform(-1, 1, (count, 3)) * spread
    hands = np.array([rigid(r, place - r @ marker) for r, place in zip(turns, places, strict=True)])
    return camera, rng.normal(moved(inverse(camera), places), noise), hands, places


@pytest.mark.parametrize("seed", range(10))
def test_a_camera_is_recovered_wherever_the_marker_sits_in_the_hand(seed):
    camera, seen, hands, places = sightings(np.random.default_rng(seed))
    fit = fit_camera(seen, hands)
    assert np.abs(moved(fit.base_from_camera @ inverse(camera), places) - places).max() < 0.004
    assert 0.001 < fit.held_out.mean() < 0.004


@pytest.mark.parametrize(
    ("flaw", "words"),
    [
        ({"count": 4}, "4 poses"),
        ({"spread": (0.3, 0.005, 0.005)}, "one line"),
        ({"turn": 0.02}, "hardly turned"),
        ({"noise": 0.03}, "disagree"),
    ],
)
def test_degenerate_points_are_refused(flaw, words):
    with pytest.raises(InputError, match=words):
        fit_camera(*sightings(np.random.default_rng(0), **flaw)[1:3])


def test_the_command_fits_a_spreadsheet_and_keeps_a_good_file_from_bad_points(cli, tmp_path):
    camera, seen, _, places = sightings(np.random.default_rng(1))
    pairs, output = tmp_path / "pairs.csv", tmp_path / "mount.yaml"
    header = "camera_x;camera_y;camera_z;robot_x;robot_y;robot_z"
    np.savetxt(pairs, np.hstack([seen, places]), "%.5f", ";", header=header, comments="")
    assert cli("calibrate", "camera", pairs, "--output", output, "--json").json["held_out_mm"] < 3
    np.savetxt(pairs, np.hstack([seen, places[::-1]]), "%.5f", ";", header=header, comments="")
    assert cli("calibrate", "camera", pairs, "--output", output).refused("disagree")
    assert_allclose(Mount.load(output).base_from_camera, camera, atol=0.02)
