"""The arm's nodes, for tests that order picks."""

import time
from dataclasses import replace

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from vision_msgs.msg import Detection3D, Detection3DArray

from gaze_ros.core.samples import Proposal
from gaze_ros.ros.conversion import header_at
from gaze_ros.ros.detections import objects_message, proposal_message
from gaze_ros.sim.cell import layout

BRICK = layout.demo_objects()[2]
SPOT = replace(layout.standing("spot", 0.6, -0.2, (0.1, 0.1, 0.002)), role="spot")
QUICK = {"motion": True, "speed": 0.5, "approach_speed": 0.25, "joint_share": 0.5}


class Cell:
    """The arm's two nodes, with the test in the place of selection."""

    def __init__(self, watch, **parameters):
        self.watch, self.count = watch, 0
        self.arm = watch.start("cell", cameras=False)
        self.process = watch.start("pick_place", **parameters)
        self.states = watch.listen(String, "pick_place/state")
        self.joints = watch.listen(JointState, "franka/joint_states")
        self.truth = watch.listen(Detection3DArray, "cell/truth")
        self.orders = watch.node.create_publisher(Detection3D, "selection/confirmed", 10)
        self.faults = watch.node.create_publisher(String, "cell/fault", 10)
        scene = watch.node.create_publisher(Detection3DArray, "scene/objects", 1)
        self.scene = watch.node.create_timer(
            0.2, lambda: scene.publish(objects_message(header_at(time.time(), "fr3_link0"), [SPOT]))
        )
        watch.until(lambda: self.states and self.joints and self.orders.get_subscription_count())
        watch.until(scene.get_subscription_count)
        watch.wait(0.5)
        watch.until(lambda: watch.status("pick_place_node").get("level") in (b"\0", b"\1"))

    def order(self, age=0.0, name=None, item=BRICK):
        self.count += 1
        stamp = time.time() - age
        order = Proposal(
            id=name or f"{self.count}",
            stamp=stamp,
            item=item,
            probability=1,
            spot=SPOT,
            eyes=layout.EYES,
        )
        self.orders.publish(proposal_message(header_at(stamp, "fr3_link0"), order))

    def reach(self, state):
        self.states.clear()
        self.watch.until(lambda: state in [message.data for message in self.states])

    def fault(self, name):
        self.faults.publish(String(data=name))
        self.watch.until(lambda: self.watch.status("cell_node").get("fault") == name)

    def movement(self, seconds=1.0):
        """How far any joint turns in a while, once a halt has had half a second."""
        self.watch.wait(0.5)
        self.joints.clear()
        self.watch.wait(seconds)
        self.watch.until(lambda: len(self.joints) > 5)
        return np.ptp([message.position for message in self.joints], axis=0).max()

    def recover(self):
        self.watch.until(lambda: self.watch.call("pick_place/reset").success)
