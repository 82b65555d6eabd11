"""`--engine auto`: finds out which engine is quicker. Both give the same rows.

The index saves the cross join's time for all pairs but the listed ones, and takes time to load and build. So the choice
turns on what SQL takes for one pair. Where the least and the most that this can be lead to different choices, a short
trial measures it.
"""

import sys
import time
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from nearkin.tasks.common.arrays import taken_rows
from nearkin.tasks.common.options import Options
from nearkin.tasks.neighbours.attribute import Attribute

LOAD_SECONDS = 0.6
"""To import Numba and load the compiled search."""
TRIAL_SECONDS = 0.015
"""A trial ends with the first query that takes this much longer than planning it does."""

CrossJoin = Callable[[pa.Table, pa.Table], object]


class EngineChoice:
    def __init__(self, attributes: Sequence[Attribute], targets: pa.Table, options: Options) -> None:
        self.attributes = attributes
        self.targets, self.options, self.target_bytes = targets, options, targets.nbytes
        self.pair_seconds: float | None = None
        """What the cross join takes for a pair on one thread, once it has been measured."""
        self.sources_seen = 0.0

    def takes_index(self, sources: pa.Table, k: int, again: bool, cross_join: CrossJoin) -> bool:
        """True once what the index would have saved so far, on these sources too, pays for starting it."""
        if self.options.engine != "auto":
            return self.options.engine == "index"
        self.sources_seen += max(len(sources), self.options.threads) * (1000 if again else 1)
        if self.pair_seconds is None:
            if self._pays(self._least_pair_seconds(), k):
                return True
            most = self.most_pair_seconds(sources)
            if not self._pays(most, k):
                return False
            if self._starting_seconds(most) < 3 * TRIAL_SECONDS:  # a trial would cost more than it could save
                return True
            self.pair_seconds = _measured(sources, self.targets, most, cross_join)
        return self._pays(self.pair_seconds, k)

    def _least_pair_seconds(self) -> float:
        return (2 + len(self.attributes) / 2 + self.target_bytes / len(self.targets) / 20) * 1e-9

    def most_pair_seconds(self, sources: pa.Table) -> float:
        """More than the cross join takes for a pair, from the sizes of the features and of the formulas."""
        nanoseconds = 0.0
        for a in self.attributes:
            own, other = sources[a.s], self.targets[a.t]
            compared = 0 if pa.types.is_primitive(own.type) else own.nbytes / len(own) * other.nbytes / len(other)
            nanoseconds += 10 + 3 * compared + 500 * a.encoder.by_value + len(a.encoder.formula(a.s, a.t)) / 10
        return nanoseconds * 1e-9

    def _pays(self, pair_seconds: float, k: int) -> bool:
        # A shortlisted pair costs more than a cross joined one: it is searched for, and its features are gathered.
        listed_seconds = 1.5 * pair_seconds + 100e-9 + 0.3e-9 * self.target_bytes / len(self.targets)
        saving = len(self.targets) * pair_seconds - 0.5e-6 - min(k, len(self.targets)) * listed_seconds
        return self.sources_seen * saving / self.options.threads > self._starting_seconds(pair_seconds)

    def _starting_seconds(self, pair_seconds: float) -> float:
        """Building takes as long as cross joining a few sources, within limits set by the targets' size."""
        building = np.clip(4 * len(self.targets) * pair_seconds, 3e-9 * self.target_bytes, 100e-9 * self.target_bytes)
        return _loading_seconds() + float(building)


def _loading_seconds() -> float:
    return 0.005 if "nearkin.tasks.neighbours.index.walk" in sys.modules else LOAD_SECONDS


def _measured(sources: pa.Table, targets: pa.Table, most: float, cross_join: CrossJoin) -> float:
    """Cross joins ever larger samples. It counts the thread's own time, which a busy machine leaves alone."""

    def timed(pairs: int) -> tuple[int, float]:
        # DuckDB works on up to 2,048 targets at once.
        target_count = min(len(targets), max(min(pairs // min(len(sources), 8), 2048), pairs // len(sources), 1))
        samples = _sample(sources, max(pairs // target_count, 1)), _sample(targets, target_count)
        start = time.thread_time()
        cross_join(*samples)
        return len(samples[0]) * len(samples[1]), time.thread_time() - start

    planning, pairs = timed(1)[1], int(3 * TRIAL_SECONDS / most) + 2
    while True:
        pairs, seconds = timed(pairs)
        planning = min(planning, seconds)
        spent, enough = max(seconds - planning, 1e-5), max(TRIAL_SECONDS, planning / 4)
        if spent > enough or 4 * pairs >= len(sources) * len(targets):
            return spent / pairs
        pairs = int(pairs * min(30, 2 * enough / spent))


def _sample(table: pa.Table, count: int) -> pa.Table:
    count = min(count, len(table))
    return taken_rows(table, (2 * np.arange(count) + 1) * len(table) // (2 * count))
