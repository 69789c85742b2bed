"""What is on the table now, from any number of sources."""

from collections.abc import Sequence

import numpy as np

from gaze_ros.core.errors import InputError
from gaze_ros.core.samples import SceneObject

MOST_OBJECTS = 1000


class Scene:
    """Keeps each thing until it has gone unreported for `expiry` seconds."""

    def __init__(self, expiry: float) -> None:
        self._expiry = expiry
        self._seen: dict[str, tuple[float, SceneObject]] = {}
        self._things: tuple[SceneObject, ...] = ()
        self._oldest = self._newest = 0.0

    def update(self, stamp: float, things: Sequence[SceneObject]) -> None:
        """One source's report."""
        if len(things) > MOST_OBJECTS:
            raise InputError(f"{len(things)} objects came at once: publish at most {MOST_OBJECTS}")
        reported = {thing.name: (stamp, thing) for thing in things}
        centres = np.array([t.centre for t in things if t.role == "object"]).reshape(-1, 3)
        # A detector that keeps no ids reports one object under a new name each time.
        kept = {
            name: (then, old)
            for name, (then, old) in self._seen.items()
            if name not in reported and not (old.role == "object" and old.holds(centres).any())
        }
        self._keep(dict(list((kept | reported).items())[-MOST_OBJECTS:]))

    def at(self, stamp: float) -> tuple[SceneObject, ...]:
        """What is there at a time. The tuple stays the same one until something changes."""
        if max(stamp - self._oldest, self._newest - stamp) > self._expiry and self._seen:
            self._keep({n: s for n, s in self._seen.items() if abs(stamp - s[0]) <= self._expiry})
        return self._things

    def _keep(self, seen: dict[str, tuple[float, SceneObject]]) -> None:
        stamps = [stamp for stamp, _ in seen.values()] or [0.0]
        self._seen, self._oldest, self._newest = seen, min(stamps), max(stamps)
        self._things = tuple(thing for _, thing in seen.values())


def spot_for(item: SceneObject, things: Sequence[SceneObject]) -> SceneObject | None:
    """Where an object goes unless told otherwise: its own spot, or else the first free one."""
    spots = [thing for thing in things if thing.role == "spot"]
    if item.place:
        return next((spot for spot in spots if spot.name == item.place), None)
    return next((spot for spot in spots if not occupant(spot, things)), None)


def occupant(spot: SceneObject, things: Sequence[SceneObject]) -> SceneObject | None:
    """The object that stands on a spot."""
    for thing in things:
        apart = np.abs(thing.centre - spot.centre)[:2]
        if thing.role == "object" and (apart < spot.reach[:2]).all():
            return thing
    return None
