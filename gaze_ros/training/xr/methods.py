"""The rows of the comparison: each one's network, objective and recipe."""

from dataclasses import dataclass, replace
from typing import Any

from gaze_ros.networks.xr_designs import CompactDesign, PaperDesign, XRDesign
from gaze_ros.training.recipe import Recipe, SteppedRecipe
from gaze_ros.training.xr import losses


@dataclass(frozen=True)
class Schedule:
    """The learning rate is multiplied by `decay` after every `every` epochs; 0 ramps it."""

    optimiser: str
    learning_rate: float
    decay: float
    epochs: float
    batch: int
    weight_decay: float = 0.0
    every: int = 1

    def recipe(self, examples: int, seed: int, epochs: float | None = None) -> Recipe:
        """For a set of this size. Fewer `epochs` compress the same decay into them."""
        steps = max(round((epochs or self.epochs) * examples / self.batch), 1)
        common: dict[str, Any] = {
            name: getattr(self, name)
            for name in ("optimiser", "learning_rate", "batch", "weight_decay")
        }
        if not self.decay:
            return Recipe(steps=steps, seed=seed, **common)
        every = steps * self.every / self.epochs
        return SteppedRecipe(steps=steps, seed=seed, decay=self.decay, decay_steps=every, **common)


@dataclass(frozen=True)
class Method:
    """One trained row."""

    design: XRDesign
    objective: losses.Objective
    schedule: Schedule


RECOGNISER = Schedule("adamw", 5e-3, 0.95, 60, 32, weight_decay=0.05)
EHTASK = Schedule("adam", 1e-2, 0.75, 30, 256, weight_decay=1e-4)
_PAPER = Method(PaperDesign(), losses.eye_head_coordination, Schedule("adam", 5e-3, 0.95, 80, 32))


def _without(**change: Any) -> Method:
    return replace(_PAPER, design=PaperDesign(**change))


UNTRAINED = ("head", "pitched-head")
METHODS = {
    "dgaze": Method(
        PaperDesign(network="dgaze"), losses.absolute, Schedule("adam", 1e-2, 0.1, 30, 64, every=5)
    ),
    "fixationnet": Method(
        PaperDesign(network="fixationnet"),
        losses.angular,
        Schedule("adam", 1e-2, 0.8, 30, 512, 5e-5),
    ),
    "pose2gaze": Method(
        PaperDesign(network="pose2gaze"), losses.angular, Schedule("adam", 5e-3, 0.95, 50, 32)
    ),
    "paper": _PAPER,
    "no-attended-hand": _without(hand="both"),
    "no-transformers": _without(self_attention=False, cross_attention=False),
    "no-self-attention": _without(self_attention=False),
    "no-cross-attention": _without(cross_attention=False),
    "no-coordination-loss": replace(_PAPER, objective=losses.squared),
    "true-attended-hand": _without(hand="true"),
    "no-recogniser-gcn": _without(recogniser_blocks=0),
    "no-estimator-gcn": _without(estimator_blocks=0),
    "no-head-direction": _without(head_direction=False),
    "no-head-and-wrists": _without(head_and_wrists=False),
    "no-gestures": _without(static_hands=True),
    "no-objects": _without(objects=False),
    "head-relative": _without(frame="head"),
    "compact": Method(
        CompactDesign(), losses.newest_frame, Schedule("muon", 4e-3, 0, 8, 256, 0.05)
    ),
}
