"""The settings of an optimisation run."""

from dataclasses import dataclass

from gaze_ros.core.config import Config, setting


@dataclass(frozen=True, kw_only=True)
class Recipe(Config):
    """The defaults train the bundled networks."""

    steps: int = setting(6000, "Batches to train on.", within=(1, 10**9))
    batch: int = setting(64, "Pictures in a batch, over all processes.", within=(2, 65536))
    optimiser: str = setting("muon", "The optimiser.", choices=("muon", "adam", "adamw"))
    learning_rate: float = setting(4e-3, "The peak learning rate.", within=(1e-8, 1.0))
    schedule: str = setting(
        "ramp", "`ramp` warms up, then falls to zero.", choices=("ramp", "constant")
    )
    weight_decay: float = setting(0.05, "The optimiser's weight decay.", within=(0.0, 1.0))
    l1_penalty: float = setting(0.0, "Lambda in the paper's equation 7.", within=(0.0, 1.0))
    seed: int = setting(0, "Seeds the first weights, the order and the noise.", within=(0, 2**31))

    def learning_rate_at(self, step: int) -> float:
        """The rate for one step, counted from 0."""
        if self.schedule == "constant":
            return self.learning_rate
        warm_up = (step + 1) / min(100, self.steps / 10)
        return self.learning_rate * min(warm_up, 1, (1 - step / self.steps) / 0.8)


@dataclass(frozen=True, kw_only=True)
class SteppedRecipe(Recipe):
    """The learning rate falls in steps, whatever the `schedule`."""

    decay: float = setting(0.95, "What each step multiplies it by.", within=(0.0, 1.0))
    decay_steps: float = setting(1000.0, "Batches between two steps.", within=(1e-6, 1e9))

    def learning_rate_at(self, step: int) -> float:
        return float(self.learning_rate * self.decay ** (step // self.decay_steps))


PAPER_EPOCHS = 50
PAPER_RECIPE = Recipe(
    batch=256,
    optimiser="adam",
    learning_rate=1e-4,
    schedule="constant",
    weight_decay=1e-6,
    l1_penalty=1e-7,
)
