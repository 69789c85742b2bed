"""From rays to a proposal, and from a proposal to an order. It reads no clock."""

import math
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import GazeRay, Proposal, SceneObject
from gaze_ros.intent.control import Control
from gaze_ros.intent.dwell import Dwell
from gaze_ros.intent.nod import NodDetector
from gaze_ros.intent.refinement import Refinement
from gaze_ros.intent.scene import occupant, spot_for
from gaze_ros.intent.targets import Targets

HANDS_FREE = ("cube", "nod", "dwell")
_LOOKED_AWAY = 0.2
_MOVED = 0.02
# Nobody reacts faster, so an earlier press was meant for the proposal before.
_REACTION_S = 0.3


@dataclass(frozen=True, kw_only=True)
class SelectionConfig(Config):
    """How looks become picks."""

    threshold: float = setting(
        0.55, "The probability that an object needs to be proposed.", within=(0.5, 0.999)
    )
    dwell_s: float = setting(0.8, "How long it must keep that probability.", within=(0.1, 30.0))
    expiry_s: float = setting(8.0, "How long a proposal can be confirmed.", within=(0.5, 120.0))
    hands_free: str = setting(
        "none",
        "What confirms besides the topic and the button. Each can move the arm by mistake.",
        choices=("none", *HANDS_FREE),
    )
    cube_s: float = setting(1.5, "The look at the cube that confirms.", within=(0.3, 30.0))
    confirm_dwell_s: float = setting(
        3.0, "With `dwell`, the further look at the object that confirms.", within=(0.5, 60.0)
    )
    eye_contact_s: float = setting(
        2.0, "The look at the camera that claims control; 0 turns that off.", within=(0.0, 60.0)
    )
    lost_s: float = setting(0.7, "An operator unseen for longer loses control.", within=(0.1, 5.0))
    refine: bool = setting(False, "Learn the operator's bias from the picks that they confirm.")


class Selector:
    """Everything is in one frame whose z axis points up. Whatever confirms returns the order."""

    def __init__(self, config: SelectionConfig | None = None) -> None:
        self.config = config = config or SelectionConfig()
        self.control = Control(eye_contact_s=config.eye_contact_s, lost_s=config.lost_s)
        self.targets = Targets(())
        self.paused = False
        """While this is set, as when the arm is busy, looks propose nothing."""
        self._operator: str | None = None
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Nothing of one operator's is left for the next."""
        self.proposal: Proposal | None = None
        self.ray: GazeRay | None = None
        """The operator's newest."""
        self.dwell = Dwell(self.config.threshold)
        self._nod, self._refinement = NodDetector(), Refinement()
        self._proposing_ray: GazeRay | None = None
        self._spent: str | None = None

    def update(
        self,
        stamp: float,
        rays: Sequence[GazeRay],
        things: Sequence[SceneObject],
        *,
        lens: Array | None = None,
        head_pitches: Mapping[str, float] | None = None,
    ) -> Proposal | None:
        """One frame. `lens` is where the camera is, for claims by eye contact."""
        self.see(things)
        self.control.update(stamp, rays, self.targets, lens)
        self.tick(stamp)
        ray = next((ray for ray in rays if ray.id == self._operator), None)
        if ray is None:
            return None
        self.ray = ray
        if not ray.valid:
            return None
        direction = self._refinement.direction(ray)
        probabilities = self.targets.probabilities(ray.origin, direction, ray.sigma)
        self.dwell.update(stamp, self.targets.names, probabilities)
        if self._spent and self.dwell.probability(self._spent) < _LOOKED_AWAY:
            self._spent = None
        if self.paused:
            self.dwell.held = 0.0
            return None
        self._propose(stamp, ray)
        if self._confirmed_hands_free(stamp, (head_pitches or {}).get(ray.id)):
            return self._order()
        return None

    def see(self, things: Sequence[SceneObject]) -> None:
        """Take a new scene. A proposal ends if its object or its spot has moved or gone."""
        if things is self.targets.things:
            return
        self.targets, proposal = Targets(things), self.proposal
        for thing in filter(None, (proposal.item, proposal.spot) if proposal else ()):
            now = self._named(thing.name)
            if now is None or math.dist(now.centre, thing.centre) > _MOVED:
                self.proposal, self.dwell.held = None, 0.0

    def tick(self, now: float) -> None:
        """Let time pass, with or without frames."""
        self.control.tick(now)
        if self.control.operator != self._operator:
            self._operator = self.control.operator
            self._start_afresh()
        if self.proposal and (self.paused or now - self.proposal.stamp > self.config.expiry_s):
            self._withdraw()

    def confirm(self, now: float, proposal_id: str) -> Proposal:
        """Confirm a proposal by its id, or raise why not."""
        self.tick(now)
        if self.proposal is None or proposal_id != self.proposal.id:
            raise InputError("a confirmation named no open proposal: use the newest one's id")
        if self.proposal.spot is None:
            raise InputError("a confirmation came before a place: look at a free place spot")
        return self._order()

    def press(self, now: float) -> Proposal:
        """Confirm, by a button, the proposal that the operator can have seen."""
        seen = self.proposal and now - self.proposal.stamp >= _REACTION_S
        return self.confirm(now, self.proposal.id if self.proposal and seen else "")

    @property
    def progress(self) -> float:
        """How much of the present look is done, from 0 to 1."""
        leader, config = self._leader(), self.config
        if leader is None or leader.role == "obstacle":
            return 0.0
        return min(
            self.dwell.held / (config.cube_s if leader.role == "cube" else config.dwell_s), 1
        )

    def reason(self) -> str:
        """Why nothing is ordered yet, and what to do."""
        names = sorted(self.dwell.names, key=self.dwell.probability, reverse=True)
        if not self.control.in_view:
            return "nobody is in view"
        if self._operator is None:
            by_look = "look at the camera, " if self.config.eye_contact_s else ""
            return f"nobody has control: {by_look}press the claim button or call selection/claim"
        if self.paused:
            return "the arm is not idle"
        if self.proposal and self.proposal.spot:
            return f"{self.proposal.item.name} to {self.proposal.spot.name} awaits confirmation"
        if self.proposal:
            return f"{self.proposal.item.name} has nowhere to go: look at a free place spot"
        if not any(thing.role == "object" for thing in self.targets.things):
            return "the scene has no objects"
        if self.ray is None or not self.ray.valid:
            return "the operator's eyes are shut or hidden"
        if self.dwell.leader:
            again = ": look away before choosing it again" * (self.dwell.leader == self._spent)
            return f"the operator is looking at {self.dwell.leader}{again}"
        if self.dwell.probabilities[-1] < 0.5 and len(names) > 1:
            return f"cannot tell {names[0]} from {names[1]}: calibrate, or move them apart"
        return "the operator is looking at none of the objects"

    def _named(self, name: str | None) -> SceneObject | None:
        names = self.targets.names
        return self.targets.things[names.index(name)] if name in names else None

    def _leader(self) -> SceneObject | None:
        """What is looked at now. Dwell remembers a thing for a while after the eyes have left."""
        name = self.dwell.leader
        sure = name and self.dwell.probability(name) >= self.config.threshold
        return self._named(name) if sure else None

    def _propose(self, stamp: float, ray: GazeRay) -> None:
        leader, old, things = self._leader(), self.proposal, self.targets.things
        if leader is None or self.dwell.held < self.config.dwell_s or leader.name == self._spent:
            return
        probability = self.dwell.probability(leader.name)
        spot: SceneObject | None
        if leader.role == "object" and not (old and old.item.name == leader.name):
            item, spot, self._proposing_ray = leader, spot_for(leader, things), ray
        elif leader.role == "spot" and old and not (old.spot and old.spot.name == leader.name):
            if occupant(leader, things):
                return
            item, spot, probability = old.item, leader, old.probability
        else:
            return
        self.proposal = Proposal(
            id=secrets.token_hex(8),
            stamp=stamp,
            item=item,
            probability=probability,
            spot=spot,
            eyes=ray.origin,
        )
        self._nod.reset()

    def _confirmed_hands_free(self, stamp: float, head_pitch: float | None) -> bool:
        proposal, config, leader = self.proposal, self.config, self._leader()
        if proposal is None or proposal.spot is None:
            return False
        if config.hands_free == "cube":
            return bool(leader and leader.role == "cube" and self.dwell.held >= config.cube_s)
        # The head also dips for a glance downwards, but then the eyes leave the choice.
        if leader is None or leader.name not in (proposal.item.name, proposal.spot.name):
            self._nod.reset()
            return False
        if config.hands_free == "nod":
            return head_pitch is not None and self._nod.update(stamp, head_pitch)
        looked_on = min(self.dwell.held, stamp - proposal.stamp)
        return config.hands_free == "dwell" and looked_on >= config.confirm_dwell_s

    def _order(self) -> Proposal:
        """Its stamp is the last ray's, so that old rays can never make a fresh order."""
        assert self.proposal and self.ray and self._proposing_ray
        item = self._named(self.proposal.item.name) or self.proposal.item
        order = replace(self.proposal, stamp=self.ray.stamp, item=item, eyes=self.ray.origin)
        if self.config.refine and self.config.hands_free != "dwell":
            self._refinement.learn(self._proposing_ray, item.centre)
        self._withdraw()
        return order

    def _withdraw(self) -> None:
        assert self.proposal
        self._spent, self.proposal = self.proposal.item.name, None
