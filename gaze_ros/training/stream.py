"""An endless, repeatable stream of training examples, read from disk as they are needed."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
from torch.utils.data import Dataset

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError

Example = dict[str, Array]
Item = TypeVar("Item")
_MOST_MISSES = 200


@lru_cache(maxsize=32)
def shuffled(length: int, seed: int, epoch: int) -> Array:
    """The order of one pass."""
    return np.random.default_rng([seed, epoch]).permutation(length)


class Stream(Dataset[Example], Generic[Item]):
    """Example n depends on n and the seed alone, so resuming and sharding change nothing."""

    def __init__(
        self,
        sources: Sequence[Sequence[Item]],
        shares: Sequence[int],
        prepare: Callable[[Item, np.random.Generator], Example | None],
        seed: int,
    ) -> None:
        """Each round takes `shares[i]` items from `sources[i]`, which is reshuffled each pass."""
        self._sources, self._shares, self._prepare, self._seed = sources, shares, prepare, seed
        self._round = [(i, turn) for i, share in enumerate(shares) for turn in range(share)]

    def __getitem__(self, index: int) -> Example:
        rounds, place = divmod(index, len(self._round))
        which, turn = self._round[place]
        source = self._sources[which]
        epoch, position = divmod(rounds * self._shares[which] + turn, len(source))
        item = shuffled(len(source), self._seed + which, epoch)[position]
        rng = np.random.default_rng([self._seed, 1, index])
        for _ in range(_MOST_MISSES):
            if (example := self._prepare(source[int(item)], rng)) is not None:
                return {name: np.asarray(value, np.float32) for name, value in example.items()}
            item = rng.integers(len(source))
        raise InputError(
            f"data set {which + 1} gave no usable face in {_MOST_MISSES} pictures: "
            "add landmark columns with `gaze-ros label`"
        )
