"""Selection and the arm as real nodes, against the simulated cell's action servers."""

import math
import signal
import time
from dataclasses import replace

import numpy as np
import pytest
from arm_cell import BRICK, QUICK, Cell
from control_msgs.action import FollowJointTrajectory
from franka_msgs.msg import FrankaRobotState
from rclpy.action import ActionClient
from rclpy.duration import Duration
from sensor_msgs.msg import Joy
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectoryPoint
from vision_msgs.msg import Detection3D, Detection3DArray

from gaze_ros.core.bags import reading
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import unit
from gaze_ros.core.samples import GazeRay
from gaze_ros.core.transforms import TransformTree, inverse, rigid
from gaze_ros.intent.mount import Mount
from gaze_ros.robots.franka.arm import Arm
from gaze_ros.ros import wiring
from gaze_ros.ros.conversion import header_at, rays_message
from gaze_ros.ros.detections import object_of, proposal_of
from gaze_ros.ros.frames import LATCHED, add_links, link_message
from gaze_ros.sim.cell import layout

ARM = Arm.load("fr3")
CAMERA = layout.face_camera(1.0)
SCENE = """
objects:
  - {name: brick, position: [0.47, -0.42, 0.05], size: [0.05, 0.075, 0.1], rpy_deg: [0, 0, -11.46]}
  - {name: tässä, position: [0.07, -0.42, 0.05], size: [0.066, 0.066, 0.1], shape: cylinder}
spots:
  - {name: plate, position: [0.62, -0.24, 0]}
cube: {position: [0.27, -0.13, 0.03]}
"""


def test_nothing_moves_by_default(watch):
    cell = Cell(watch)
    cell.order()
    watch.until_said("pick_place_node", "dry run: planned brick")
    assert cell.movement() < 1e-3
    cell.scene.cancel()
    watch.wait(2.5)
    cell.order()
    watch.until_said("pick_place_node", "no scene is known")


def test_faults_and_stops_over_ros(watch):
    cell = Cell(watch, **QUICK)
    cell.order(age=5, name="old")
    watch.until_said("pick_place_node", "stale")
    cell.order(name="old")
    watch.until_said("pick_place_node", "came twice")
    cell.order(item=layout.standing("far", 0.78, 0.6, BRICK.size))
    cell.reach("unreachable")
    cell.recover()
    cell.fault("inactive")
    cell.order()
    cell.reach("goal_refused")
    assert cell.movement() < 1e-3
    for fault, state in (("silent", "stale_state"), ("reflex", "reflex")):
        cell.fault("none")
        cell.recover()
        cell.order()
        cell.reach("approaching")
        cell.fault(fault)
        cell.reach(state)
    assert "joint_reflex" in watch.call("pick_place/reset").message
    cell.fault("none")
    assert cell.movement() < 3e-3
    cell.recover()
    cell.order()
    cell.reach("carrying")
    assert watch.call("pick_place/stop").success
    assert cell.movement() < 3e-3 and cell.states[-1].data == "stopped"
    assert object_of(cell.truth[-1].detections[2]).centre[2] > 0.15
    cell.recover()
    assert watch.call("pick_place/release").success
    cell.reach("idle")
    cell.fault("take")
    cell.order()
    cell.reach("empty_grasp")
    cell.recover()
    cell.order(item=layout.standing("elsewhere", 0.5, 0.3, BRICK.size))
    cell.reach("approaching")
    cell.process.send_signal(signal.SIGINT)
    cell.process.wait(20)
    assert cell.movement() < 3e-3
    assert watch.call("cell/put_back").success
    watch.until(lambda: BRICK.holds(object_of(cell.truth[-1].detections[2]).centre))


def test_the_cell_refuses_what_the_real_controller_refuses(watch):
    watch.start("cell", cameras=False)
    name = "fr3_arm_controller/follow_joint_trajectory"
    client, modes = (
        ActionClient(watch.node, FollowJointTrajectory, name),
        watch.listen(FrankaRobotState, "franka_robot_state_broadcaster/robot_state"),
    )
    watch.until(lambda: client.server_is_ready() and modes)

    def accepted(times=(0.2, 0.4), joints=ARM.joints, last_speed=0.0, start=0.0):
        goal = FollowJointTrajectory.Goal()
        goal.trajectory.header, goal.trajectory.joint_names = header_at(start, ""), list(joints)
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=ARM.home.tolist(),
                velocities=[last_speed] * 7,
                time_from_start=Duration(seconds=t).to_msg(),
            )
            for t in times
        ]
        answer = client.send_goal_async(goal)
        watch.until(answer.done)
        return answer.result().accepted

    assert accepted() and accepted(joints=ARM.joints[::-1])
    for flaw in (
        {"times": (0.2, 0.2)},
        {"times": ()},
        {"joints": ARM.joints[:6]},
        {"last_speed": 0.1},
        {"start": 1.0},
    ):
        assert not accepted(**flaw), flaw


def test_a_replay_decides_alike_and_cannot_move_the_arm(watch, tmp_path):
    (tmp_path / "scene.yaml").write_text(SCENE, encoding="utf-8")
    Mount("fr3_link0", "optical", CAMERA).save(tmp_path / "mount.yaml")
    given = wiring.defaults(
        wiring.PICK_PLACE,
        gaze="false",
        hands_free="cube",
        scene=str(tmp_path / "scene.yaml"),
        mount=str(tmp_path / "mount.yaml"),
        record=str(tmp_path / "bag"),
    )
    live = [watch.graph.run(start) for start in wiring.pick_place(given)]
    proposals, orders = (
        watch.listen(Detection3D, f"selection/{t}") for t in ("proposal", "confirmed")
    )
    candidates = watch.listen(Detection3DArray, "selection/candidates")
    rays, confirm, joy = (
        watch.node.create_publisher(kind, topic, 100)
        for kind, topic in (
            (Detection3DArray, "gaze/rays"),
            (String, "selection/confirm"),
            (Joy, "joy"),
        )
    )

    def looking(*target):
        def publish():
            aim = unit(np.subtract(target, layout.EYES))
            ray = GazeRay(
                id="bcdfg",
                stamp=0,
                origin=layout.EYES,
                direction=aim,
                raw_direction=aim,
                sigma=0.07,
                valid=True,
            )
            rays.publish(
                rays_message(header_at(time.time(), "optical"), [ray.in_frame(inverse(CAMERA))])
            )

        return publish

    def decisions(messages):
        made = [proposal_of(message, np.eye(4)) for message in messages if message.id]
        return [(one.stamp, one.item.name, one.spot.name) for one in made]

    wall, brick, cup, cube = (
        looking(2, 2, 2),
        looking(0.47, -0.42, 0.05),
        looking(0.07, -0.42, 0.05),
        looking(0.27, -0.13, 0.03),
    )
    watch.until(
        lambda: rays.get_subscription_count() == 3 and joy.get_subscription_count() == 3, wall
    )
    watch.until_said("selection_node", "nobody has control", wall)
    watch.wait(2, wall)
    assert watch.call("selection/claim", wall).message == "bcdfg"
    watch.until_said("selection_node", "none of the objects", wall)
    watch.until(lambda: decisions(proposals), cup)
    assert candidates[-1].detections[0].id == "tässä"
    watch.until(lambda: len(decisions(proposals)) == 2, brick)
    watch.until(lambda: orders, cube)
    watch.until_said("pick_place_node", "dry run: planned brick", wall)
    watch.until(lambda: len(decisions(proposals)) == 3, cup)
    joy.publish(Joy(header=header_at(time.time() - 60, ""), buttons=[1]))
    confirm.publish(String(data=orders[0].id))
    assert "press" in watch.until_said("selection_node", "named no open proposal", cup)["message"]
    joy.publish(Joy(header=header_at(time.time(), ""), buttons=[0]))
    watch.wait(0.5, cup)
    assert len(orders) == 1
    joy.publish(Joy(header=header_at(time.time(), ""), buttons=[1]))
    watch.until(lambda: len(orders) == 2, cup)
    watch.until(lambda: len(decisions(proposals)) == 4, brick)
    confirm.publish(String(data=proposals[-1].id))
    watch.until(lambda: len(orders) == 3, brick)
    watch.wait(0.5, wall)
    for process in live:
        process.send_signal(signal.SIGINT)
    watch.until(lambda: all(process.poll() is not None for process in live))
    expected = decisions(proposals), decisions(orders)[:2]

    cell = Cell(watch, motion=True)
    cell.scene.cancel()
    proposals.clear()
    orders.clear()
    replay = wiring.pick_place(given | {"bag": str(tmp_path / "bag"), "record": ""})
    selection, player = (
        replace(s, parameters=s.parameters | {"use_sim_time": True}) for s in replay
    )
    watch.graph.run(selection)
    watch.until_said("selection_node", "no cube")
    playing = watch.graph.run(player)
    watch.until(lambda: playing.poll() is not None)
    assert decisions(proposals) == expected[0]
    # A button and a ray that come together may be taken in either order.
    assert decisions(orders) == [(pytest.approx(t, abs=0.2), *rest) for t, *rest in expected[1]]
    with reading(tmp_path / "bag") as reader:  # As `ros2 bag play` would.
        for _, _, raw in reader.messages([c for c in reader.connections if "confirmed" in c.topic]):
            cell.orders.publish(bytes(raw))
    watch.until_said("pick_place_node", "stale")
    assert cell.movement() < 1e-3 and math.dist(cell.joints[-1].position, ARM.home) < 0.01
    assert watch.start("pick_place", motion=True, use_sim_time=True).wait(30) == 2
    for recording in ("bag", "camera"):
        with pytest.raises(InputError, match="must not move"):
            wiring.pick_place(given | {recording: str(tmp_path / "bag"), "motion": "true"})


def test_a_mount_attaches_the_root_of_a_drivers_own_frames(watch, tmp_path):
    Mount("fr3_link0", "optical", CAMERA).save(tmp_path / "mount.yaml")
    driver = watch.node.create_publisher(TFMessage, "/tf_static", LATCHED)
    inside = rigid(layout.table_camera()[:3, :3], (0, 0.015, 0))
    driver.publish(
        TFMessage(transforms=[link_message(header_at(0, "camera_link"), "optical", inside)])
    )
    tree = TransformTree()
    watch.node.create_subscription(
        TFMessage, "/tf_static", lambda m: add_links(tree, m.transforms, fixed=True), LATCHED
    )
    watch.start("mount", file=tmp_path / "mount.yaml")
    watch.until(lambda: tree.ancestors("camera_link") == ["camera_link", "fr3_link0"])
    assert tree.lookup("fr3_link0", "optical", 0) == pytest.approx(CAMERA, abs=1e-5)


def test_the_demo_goes_from_pixels_to_a_placed_object(cli, tmp_path):
    outcome = cli("demo", "--no-rviz", "--output", tmp_path / "demo.mp4")
    assert "Placed the brick on the right plate" in outcome.out, outcome.err
    assert (tmp_path / "demo.mp4").stat().st_size > 50_000 and (tmp_path / "demo.png").exists()
