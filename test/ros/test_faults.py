"""A bad day, injected into running nodes."""

import math
import resource
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from arm_cell import BRICK, QUICK, Cell
from camera_driver import PERSON, SMALL, Driver
from geometry_msgs.msg import (
    PointStamped,
    Pose,
    PoseArray,
    PoseStamped,
    Quaternion,
)
from hri_msgs.msg import IdsList
from sensor_msgs.msg import JointState, Joy
from std_msgs.msg import String
from support import degrees_between
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.bags import reading
from gaze_ros.core.ray_messages import rays_of
from gaze_ros.core.resources import CONFIG
from gaze_ros.core.samples import GazeRay, Proposal
from gaze_ros.core.transforms import rigid
from gaze_ros.robots.franka.states import STEPS
from gaze_ros.ros import wiring
from gaze_ros.ros.conversion import (
    detections_message,
    header_at,
    image_message,
    info_message,
    rays_message,
)
from gaze_ros.ros.detections import object_message, objects_message, proposal_message
from gaze_ros.ros.frames import link_message
from gaze_ros.sim.cell import layout


def valid(messages):
    return [ray for message in messages for ray in rays_of(message, np.eye(4)) if ray.valid]


def open_files(pid):
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # A live process closes files as they are listed.
            yield descriptor.readlink().name


def test_perception_recovers_from_each_camera_fault_and_crash(watch, studio, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nodes = {name: watch.start(name) for name in ("gaze", "face_detector")}
    driver, rays = Driver(watch.node, studio), watch.listen(Detection3DArray, "gaze/rays")

    def recovers():
        before = {ray.id for ray in valid(rays)}
        watch.until(lambda: {ray.id for ray in valid(rays[-3:])} - before, driver)

    recovers()
    watch.until_said("gaze_node", "is silent")
    assert not rays[-1].detections
    recovers()
    driver.clock = lambda stamp=time.time(): stamp  # noqa: B008
    watch.until_said("gaze_node", "frozen", driver)
    for jump in (3600, -3600, 0):
        driver.clock = lambda jump=jump: time.time() + jump
        recovers()
    larger = replace(SMALL, cx=200, cy=150, width=400, height=300)
    driver.frame = studio.frame(PERSON, camera=larger, depth=True)
    watch.until_said("gaze_node", "calibrate at this resolution", driver)
    driver.camera = larger
    recovers()
    for name, process in nodes.items():
        watch.kill(process)
        nodes[name] = watch.start(name)
        watch.wait(1)
        recovers()
    assert degrees_between([ray.direction for ray in valid(rays)], PERSON.gaze).max() < 10
    assert not list(tmp_path.iterdir())
    sockets = {name for process in nodes.values() for name in open_files(process.pid)}
    assert any(name.startswith("socket:") for name in sockets)
    tcp = [line.split()[9] for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    assert not sockets & {f"socket:[{inode}]" for inode in tcp}


def test_compressed_topics_and_a_second_camera(watch, studio):
    given = wiring.defaults(wiring.GAZE, camera="none", compressed="true", humans="/second")
    list(map(watch.graph.run, wiring.gaze(given)))
    driver, rays = (
        Driver(watch.node, studio, compressed=True),
        watch.listen(Detection3DArray, "gaze/rays"),
    )
    tracked = watch.listen(IdsList, "/second/faces/tracked")
    watch.until(lambda: ":depth" in watch.status("gaze_node").get("faces", "") and tracked, driver)
    assert math.dist(valid(rays)[-1].origin, PERSON.position) < 0.02
    assert not watch.node.count_publishers("/humans/faces/tracked")


def samples():
    """A sound message for each input topic."""
    header, aim = header_at(time.time(), "fr3_link0"), np.array([0, 1.0, 0])
    ray = GazeRay(
        id="a", stamp=0, origin=layout.EYES, direction=aim, raw_direction=aim, sigma=0.1, valid=True
    )
    # An order this old is refused, however it is spoilt.
    order = Proposal(id="a", stamp=1, item=BRICK, probability=1, spot=BRICK, eyes=layout.EYES)
    hand = PoseArray(header=header, poses=[Pose(orientation=Quaternion(w=1.0)) for _ in range(21)])
    return {
        "color/image_raw": image_message(header, np.zeros((240, 320, 3), np.uint8)),
        "aligned_depth_to_color/image_raw": image_message(
            header, np.full((240, 320), np.nan, "f4")
        ),
        "color/camera_info": info_message(header, SMALL),
        "faces/detections": detections_message(header, np.array([[9.0, 9, 99, 99]]), np.ones(1)),
        "gaze/rays": rays_message(header, [ray]),
        "scene/objects": objects_message(header, [BRICK]),
        "selection/proposal": proposal_message(header, order),
        "selection/confirmed": proposal_message(header_at(1, "fr3_link0"), order),
        "selection/confirm": String(data="a"),
        "pick_place/moved": object_message(header, BRICK),
        "franka_gripper/joint_states": JointState(header=header, name=["a"], position=[0.08]),
        "franka/joint_states": JointState(
            header=header, name=[f"fr3_joint{k + 1}" for k in range(7)], position=[0.0] * 7
        ),
        "joy": Joy(header=header, buttons=[1, 0, 1]),
        "/tf": TFMessage(transforms=[link_message(header, "Head", rigid())]),
        "attention/engaged": IdsList(header=header, ids=["a"]),
        "attention/eyes": PointStamped(header=header),
        "pepper/say": String(data="a"),
        "xr/head": PoseStamped(header=header, pose=Pose(orientation=Quaternion(w=1.0))),
        "xr/left_hand": hand,
        "xr/objects": objects_message(header, [BRICK]),
    }


def spoil(message, rng, chance):
    for name in message.get_fields_and_field_types():
        value, hit = getattr(message, name), rng.random() < chance
        if isinstance(value, Quaternion) and hit:
            setattr(message, name, Quaternion(w=0.0))
        elif hasattr(value, "get_fields_and_field_types") and name != "stamp":
            spoil(value, rng, chance)
        elif isinstance(value, float) and hit:
            setattr(message, name, float(rng.choice([math.nan, math.inf, 0, -1, 1e30])))
        elif isinstance(value, str) and hit:
            setattr(message, name, str(rng.choice(["", "nowhere", "a b/ü", "x" * 3000])))
        elif name in ("width", "height", "step") and hit:
            setattr(message, name, int(rng.choice([0, 1, 2**31])))
        elif name in ("k", "covariance", "position") and hit:
            value[rng.integers(len(value))] = rng.choice([math.nan, 0, 1e30])
        elif isinstance(value, list) and value:
            for item in value:
                if not isinstance(item, str):
                    spoil(item, rng, chance)
            setattr(message, name, value * int(rng.choice([0, 2, 30])) if hit else value)


def test_a_flood_of_nonsense_on_every_input_crashes_nothing_and_moves_nothing(watch):
    pytest.importorskip("qi", reason="libqi has no wheel for this Python")
    cell, rng = Cell(watch, **QUICK), np.random.default_rng(0)
    names = "gaze", "face_detector", "selection", "attention", "pepper", "xr"
    nodes = [*map(watch.start, names), watch.start("scene", segment=True), cell.process]
    outputs = {
        topic: watch.node.create_publisher(type(m), topic, 10) for topic, m in samples().items()
    }
    watch.until(lambda: all(watch.status(f"{name}_node")["message"] for name in (*names, "scene")))
    watch.heard["/diagnostics"].clear()

    def flood():
        for topic, message in samples().items():
            spoil(message, rng, rng.choice([0, 0.03, 0.2]))
            for _ in range(3):
                outputs[topic].publish(message)

    watch.wait(12, flood)
    assert watch.call("pick_place/stop", flood).success
    complaining = {
        s.name for array in watch.heard["/diagnostics"] for s in array.status if s.level != b"\0"
    }
    assert [node.poll() for node in nodes] == [None] * 8 and len(complaining) >= 7
    assert not {message.data for message in cell.states} & set(STEPS) and cell.movement() < 1e-3


def test_crashes_during_a_pick(watch):
    """Only the arm's own two processes matter to a pick once it is ordered."""
    cell = Cell(watch, **QUICK)
    others = {name: watch.start(name) for name in ("selection", "scene")}
    cell.order()
    for state in ("approaching", "descending", "lifting", "carrying"):
        watch.until(lambda state=state: state in [message.data for message in cell.states])
        for name, process in others.items():
            watch.kill(process)
            others[name] = watch.start(name)
    watch.kill(cell.process)
    watch.start("pick_place", **QUICK)
    watch.wait(1)
    cell.reach("idle")
    assert cell.movement(2) < 3e-3 and cell.truth[-1].detections[2].bbox.center.position.z > 0.1
    cell.order()
    watch.until_said("pick_place_node", "may hold something")
    assert watch.call("pick_place/release").success
    cell.reach("idle")
    cell.order(item=layout.standing("elsewhere", 0.5, 0.3, BRICK.size))
    cell.reach("approaching")
    watch.kill(cell.arm)
    cell.reach("stale_state")
    watch.start("cell", cameras=False)
    assert cell.movement(2) < 3e-3 and cell.states[-1].data == "stale_state"


@pytest.mark.thorough
@pytest.mark.parametrize("state", [step for step in STEPS if step != "rising"])
def test_every_node_crashes_in_each_state_of_a_pick(watch, state):
    cell = Cell(watch, **QUICK)
    mount = wiring.Start("mount", {"file": CONFIG / "demo/face_camera.yaml"})
    starts = [*map(wiring.Start, ("gaze", "face_detector", "scene", "selection")), mount]
    others = list(map(watch.graph.run, starts))
    watch.until(lambda: all(watch.status(f"{start.node}_node")["message"] for start in starts))
    cell.states.clear()
    cell.order()
    watch.until(lambda: state in [message.data for message in cell.states])
    for process in (cell.process, *others):
        watch.kill(process)
    watch.wait(0.5)
    watch.heard["/diagnostics"].clear()
    cell.states.clear()
    list(map(watch.graph.run, [*starts, wiring.Start("pick_place", QUICK)]))
    watch.until(lambda: all(watch.status(f"{start.node}_node")["message"] for start in starts))
    watch.until(lambda: watch.status("pick_place_node").get("level") in (b"\0", b"\1"))
    assert cell.movement() < 3e-3 and {message.data for message in cell.states} == {"idle"}
    held = state in ("grasping", "lifting", "carrying", "lowering")
    assert watch.status("pick_place_node")["holding"] == str(held) or state in (
        "grasping",
        "releasing",
    )


@pytest.mark.parametrize("harm", ["a full disk", "a kill"])
def test_a_recording_stays_readable(watch, studio, tmp_path, cli, harm):
    recorder = watch.start("recorder", output=tmp_path / "bag", record_images=True)
    driver, bag = Driver(watch.node, studio), tmp_path / "bag"
    watch.until(lambda: sum(file.stat().st_size for file in bag.glob("*.db3")) > 2e6, driver)
    watch.until_said("recorder_node", "recording", driver)
    if harm == "a full disk":
        size = (bag / "bag.db3").stat().st_size + 10**6
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (size, size))
        watch.until_said("recorder_node", "free some space", driver)
        assert recorder.poll() is None
    watch.kill(recorder)
    with reading(bag) as reader:
        assert len(list(reader.messages())) >= reader.message_count > 10
    assert cli("track", bag).out.count(",1,depth") > 3
