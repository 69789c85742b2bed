"""What a benchmark reports."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from gaze_ros.core.usage import usage

Figures = dict[str, dict[str, float]]
"""By what was timed."""


def summary(seconds: Sequence[float]) -> dict[str, float]:
    """The count, and the mean and two percentiles in milliseconds."""
    values = 1000 * np.array(seconds)
    p50, p99 = np.percentile(values, [50, 99]).round(2).tolist()
    return {"frames": len(values), "mean_ms": round(values.mean(), 2), "p50_ms": p50, "p99_ms": p99}


class Stopwatch:
    """Gathers the wall and processor time of named blocks."""

    def __init__(self) -> None:
        self._laps: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.name = ""
        """What the present block counts as. The block may change it."""

    @contextmanager
    def timing(self, name: str = "") -> Iterator[None]:
        """Time one block."""
        self.name, wall, processor = name, time.perf_counter(), time.process_time()
        yield
        lap = time.perf_counter() - wall, time.process_time() - processor
        self._laps[self.name].append(lap)

    def figures(self, rate_hz: float = 30.0) -> Figures:
        """`cpu_share` is of one core, at this rate. The memory is this whole process's."""
        return {
            name: summary([wall for wall, _ in laps])
            | {"cpu_share": round(rate_hz * sum(cpu for _, cpu in laps) / len(laps), 3)}
            | {"peak_mb": usage().peak_mb}
            for name, laps in self._laps.items()
        }
