"""The real state machine on the simulated arm, without ROS and as fast as the physics allows."""

import math
from collections.abc import Sequence

from gaze_ros.core.samples import Proposal, SceneObject
from gaze_ros.robots.franka.pick_place import PickPlace, PickPlaceConfig
from gaze_ros.robots.franka.states import STEPS
from gaze_ros.sim.cell.franka import SimulatedFranka
from gaze_ros.sim.cell.layout import EYES
from gaze_ros.sim.cell.model import cell_spec

_STEPS_A_TICK = 5
_PLACED_WITHIN, _UNDISTURBED_WITHIN = 0.02, 0.005


class Rehearsal:
    """A cell with these things in it, and a seated operator."""

    def __init__(
        self, things: Sequence[SceneObject], config: PickPlaceConfig | None = None
    ) -> None:
        self.things, self.eyes = things, EYES[None]
        self.franka = SimulatedFranka(cell_spec(things).compile())
        self.machine = PickPlace(config or PickPlaceConfig(motion=True), self.franka, now=0.0)
        self.tick()

    def tick(self) -> None:
        """Run the physics a little, then the state machine once."""
        for _ in range(_STEPS_A_TICK):
            self.franka.step()
        self.machine.tick(self.franka.data.time, self.franka.measured(), self.eyes)

    def order(self, item: SceneObject, spot: SceneObject) -> None:
        """Confirm a pick now."""
        now = self.franka.data.time
        order = Proposal(id=f"{now}", stamp=now, item=item, probability=1, spot=spot, eyes=EYES)
        self.machine.order(order, self.things)


def is_placed(things: Sequence[SceneObject], item: SceneObject, spot: SceneObject) -> bool:
    """Whether a pick leaves the object upright on the spot, and every other where it was."""
    rehearsal = Rehearsal(things)
    rehearsal.order(item, spot)
    while rehearsal.machine.state in STEPS:
        rehearsal.tick()
    for thing in (thing for thing in things if thing.role == "object"):
        pose = rehearsal.franka.pose_of(thing.name)
        wanted = (*spot.centre[:2], item.centre[2]) if thing is item else thing.centre
        allowed = _PLACED_WITHIN if thing is item else _UNDISTURBED_WITHIN
        upright = thing.shape == "sphere" or pose[2, :3] @ thing.pose[2, :3] > 0.99
        if math.dist(pose[:3, 3], wanted) > allowed or not upright:
            return False
    return rehearsal.machine.state == "idle"
