"""Who the operator is."""

import math
from collections.abc import Sequence

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import GazeRay, SceneObject
from gaze_ros.core.transforms import rigid
from gaze_ros.intent.dwell import Dwell
from gaze_ros.intent.targets import Targets

_LENS = "\0lens"  # No thing can have this name.
_LENS_SIZE = np.full(3, 0.05)
_SURE = 0.7


class Control:
    """One person at a time has control. They must claim it, and it ends with their track."""

    def __init__(self, *, eye_contact_s: float, lost_s: float) -> None:
        """An `eye_contact_s` of 0 lets nobody claim by looking."""
        self._eye_contact_s, self._lost_s = eye_contact_s, lost_s
        self.operator: str | None = None
        self.in_view: list[str] = []
        self._contacts: dict[str, Dwell] = {}
        self._stamp = self._operator_seen = -math.inf
        self._must_look_away: str | None = None
        self._with_lens = Targets(())
        self._made_for: tuple[Targets | None, Array] = None, np.zeros(3)

    def update(
        self, stamp: float, rays: Sequence[GazeRay], targets: Targets, lens: Array | None
    ) -> None:
        """One frame."""
        self.tick(stamp)
        self._stamp, self.in_view = stamp, [ray.id for ray in rays]
        if self.operator in self.in_view:
            self._operator_seen = stamp
        if self.operator or lens is None:
            self._contacts = {}
            return
        targets = self._add_lens(targets, lens)
        self._contacts = {ray.id: self._contacts.get(ray.id) or Dwell(_SURE) for ray in rays}
        for ray in (ray for ray in rays if ray.valid):
            contact = self._contacts[ray.id]
            probabilities = targets.probabilities(ray.origin, ray.direction, ray.sigma)
            contact.update(stamp, targets.names, probabilities)
            if ray.id == self._must_look_away and contact.probability(_LENS) < 0.3:
                self._must_look_away = None
        looking = self._looking()
        alone = len(looking) == 1 and looking[0] != self._must_look_away
        if alone and 0 < self._eye_contact_s <= self._contacts[looking[0]].held:
            self.give(looking[0])

    def tick(self, now: float) -> None:
        """Let time pass. A jump either way loses the operator too."""
        if abs(now - self._operator_seen) > self._lost_s:
            self.operator = None
        if abs(now - self._stamp) > self._lost_s:
            self.in_view, self._contacts = [], {}

    def claim(self) -> str:
        """Give control to the one person in view, or to the one who looks at the camera."""
        if self.operator:
            raise InputError(f"{self.operator} has control: release it first")
        claimants = self.in_view if len(self.in_view) < 2 else self._looking()
        if not self.in_view:
            raise InputError("nobody is in view: face the camera, and claim again")
        if len(claimants) != 1:
            raise InputError("several people are in view: let just one look at the camera")
        self.give(claimants[0])
        return claimants[0]

    def give(self, face_id: str) -> None:
        """Make someone the operator."""
        self.operator, self._operator_seen = face_id, self._stamp

    def release(self) -> None:
        """Nobody has control. A look that goes on does not claim it back."""
        self.operator, self._must_look_away = None, self.operator

    def _looking(self) -> list[str]:
        return [face_id for face_id, dwell in self._contacts.items() if dwell.leader == _LENS]

    def _add_lens(self, targets: Targets, lens: Array) -> Targets:
        """The lens competes with the scene, so a look at a thing beside it claims nothing."""
        if targets is not self._made_for[0] or math.dist(lens, self._made_for[1]) > 1e-3:
            thing = SceneObject(name=_LENS, pose=rigid(translation=lens), size=_LENS_SIZE)
            others = [t for t in targets.things if t.role != "obstacle" or not t.holds(lens, 0.05)]
            self._with_lens, self._made_for = Targets([*others, thing]), (targets, lens)
        return self._with_lens
