"""Who wants the robot's attention, and whom it serves. It reads no clock."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from gaze_ros.core.arrays import Array
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import InputError

# A face that is found again this near to where one was lost is taken for the same visitor.
_SAME_PLACE = 0.3
_LONGEST_DOUBT_S = 0.15
_LONGEST_STEP_S = 0.5
_MOST_UNSURE = 0.3
_SACCADE, _MISS_MEMORY_S = math.radians(12), 0.15


@dataclass(frozen=True, kw_only=True)
class EngagementConfig(Config):
    """How looks become engagement."""

    look_s: float = setting(1.5, "The eye contact that engages.", within=(0.2, 60.0))
    start_above: float = setting(0.5, "The probability that starts a look.", within=(0.01, 0.99))
    end_below: float = setting(0.25, "The probability that ends one.", within=(0.01, 0.99))
    blink_s: float = setting(0.5, "Eyes shut for longer end a look.", within=(0.0, 5.0))
    away_s: float = setting(3.0, "The absence of eye contact that disengages.", within=(0.2, 600.0))
    cooldown_s: float = setting(
        5.0, "After that, the same visitor cannot engage for this long.", within=(0.0, 3600.0)
    )
    return_s: float = setting(
        4.0, "A face lost for longer is a new visitor when it returns.", within=(0.0, 600.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.end_below > self.start_above:
            raise InputError("end_below is above start_above: lower it")


class Level(IntEnum):
    """REP-155's."""

    DISENGAGED = 1
    ENGAGING = 2
    ENGAGED = 3
    DISENGAGING = 4


@dataclass(frozen=True, eq=False)
class Glimpse:
    """One face in one frame."""

    face: str
    eyes: Array
    contact: float | None
    """The probability of eye contact. None while the eyes are shut or hidden."""
    miss: tuple[float, float] = (0.0, 0.0)
    """The angles, sideways and down, from the robot's face to the ray."""


@dataclass(eq=False)
class Visitor:
    """One approach. It keeps its first face's id, even if that track breaks."""

    id: str
    face: str
    eyes: Array
    seen: float
    read: float
    """The last frame with open eyes."""
    contact: float = 0.0
    looking_since: float | None = None
    looked: float = -math.inf
    """The last frame with eye contact."""
    doubted_since: float | None = None
    unsure: float = 0.0
    """How much of the present look was too doubtful to have started it."""
    recent_miss: tuple[float, ...] = (0.0, 0.0)
    rests_until: float = -math.inf

    @property
    def held(self) -> float:
        """How long the present look has been seen to last."""
        return 0.0 if self.looking_since is None else self.looked - self.looking_since


class Engagement:
    """Serves one visitor until they look away or leave, then whoever has looked the longest."""

    def __init__(self, config: EngagementConfig | None = None) -> None:
        self.config = config or EngagementConfig()
        self.visitors: list[Visitor] = []
        self.served: Visitor | None = None
        self._stamp = -math.inf

    def update(self, stamp: float, glimpses: Iterable[Glimpse]) -> None:
        """One frame."""
        if stamp < self._stamp:
            self.visitors, self.served = [], None
        self._stamp, in_view = stamp, {glimpse.face: glimpse for glimpse in glimpses}
        self.tick(stamp)
        for glimpse in in_view.values():
            visitor = self._visitor_for(glimpse, in_view, stamp)
            if stamp - visitor.seen > _LONGEST_STEP_S:
                visitor.looking_since = None
            visitor.face, visitor.eyes, visitor.seen = glimpse.face, glimpse.eyes, stamp
            self._watch(visitor, stamp, self._fixated(visitor, glimpse))
        ready = [
            visitor
            for visitor in self.visitors
            if visitor.looked == stamp >= visitor.rests_until and visitor.held >= self.config.look_s
        ]
        if self.served is None and ready:
            self.served = max(ready, key=lambda visitor: visitor.held)

    def tick(self, now: float) -> None:
        """Let time pass, with or without frames."""
        config = self.config
        if self.served and abs(now - self.served.looked) > config.away_s:
            self.served.rests_until, self.served = now + config.cooldown_s, None
        kept_for = max(config.return_s, _LONGEST_STEP_S)
        self.visitors = [
            v for v in self.visitors if v is self.served or abs(now - v.seen) <= kept_for
        ]
        for visitor in self.visitors:
            if abs(now - visitor.looked) > config.blink_s + _LONGEST_DOUBT_S + _LONGEST_STEP_S:
                visitor.looking_since = None

    def level(self, visitor: Visitor) -> Level:
        """Where one visitor stands."""
        if visitor is self.served:
            return Level.DISENGAGING if visitor.looking_since is None else Level.ENGAGED
        return Level.DISENGAGED if visitor.looking_since is None else Level.ENGAGING

    def _visitor_for(self, glimpse: Glimpse, in_view: dict[str, Glimpse], stamp: float) -> Visitor:
        known = (visitor for visitor in self.visitors if visitor.face == glimpse.face)
        returned = (
            visitor
            for visitor in self.visitors
            if visitor.face not in in_view and math.dist(visitor.eyes, glimpse.eyes) < _SAME_PLACE
        )
        if (visitor := next(known, None) or next(returned, None)) is None:
            self.visitors.append(
                visitor := Visitor(glimpse.face, glimpse.face, glimpse.eyes, stamp, stamp)
            )
        return visitor

    def _fixated(self, visitor: Visitor, glimpse: Glimpse) -> float | None:
        """A look is one fixation, since a bias can put two in the window, one after the other."""
        contact = glimpse.contact
        if contact is None or contact < self.config.end_below or visitor is self.served:
            return contact
        looking = visitor.looking_since is not None
        if looking and math.dist(glimpse.miss, visitor.recent_miss) > _SACCADE:
            return 0.0
        kept = math.exp((visitor.looked - self._stamp) / _MISS_MEMORY_S) if looking else 0.0
        visitor.recent_miss = tuple(
            new + kept * (old - new)
            for old, new in zip(visitor.recent_miss, glimpse.miss, strict=True)
        )
        return contact

    def _watch(self, visitor: Visitor, stamp: float, contact: float | None) -> None:
        config, looking = self.config, visitor.looking_since is not None
        visitor.contact = contact or 0.0
        if contact is None:
            # Half-shut lids read as a look down, so a doubt that turns into a blink is forgiven.
            visitor.doubted_since = None
            if stamp - visitor.looked > config.blink_s:
                visitor.looking_since = None
        elif contact >= (config.end_below if looking else config.start_above):
            # The eyes arrived some time after they were last seen elsewhere.
            began = stamp - min(stamp - visitor.read, _LONGEST_STEP_S) / 2
            visitor.looked, visitor.doubted_since = stamp, None
            visitor.looking_since = visitor.looking_since if looking else began
        elif visitor.doubted_since is None:
            visitor.doubted_since = stamp
        elif stamp - visitor.doubted_since > _LONGEST_DOUBT_S:
            visitor.looking_since = None
        if contact is not None:
            step, visitor.read = stamp - visitor.read, stamp
            visitor.unsure = (visitor.unsure + step * (contact < config.start_above)) * looking
        # Hysteresis must not stretch a glance, and a look nearby, into a greeting.
        if visitor is not self.served and visitor.unsure > _MOST_UNSURE * config.look_s:
            visitor.looking_since = None
