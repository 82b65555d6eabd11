"""Runs the compiled search over batches of sources, on several threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.arrays import starts_of
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.index.ahead import Ahead
from nearkin.tasks.neighbours.index.arrays import Metric, Scratch, Sources, Targets, scratch_for
from nearkin.tasks.neighbours.index.layout import LANES
from nearkin.tasks.neighbours.index.walk import walk

MOST_SOURCES, MOST_LISTED = 4096, 2**20
BATCHES = 24
"""For each thread, so that they all end together, unless that leaves a batch under LEAST_SOURCES."""
LEAST_SOURCES = 256
AHEAD_BYTES = 2**23
"""For one thread's batch, so that its bounds stay in the processor's cache, unless that is under 64 sources."""


class BatchLists(NamedTuple):
    counts: np.ndarray
    rows: np.ndarray
    """The shortlists, end to end."""


Shortlists = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Where each source's shortlist starts among the rows, how long it is, and the rows."""


def in_order(order: np.ndarray, counts: np.ndarray, rows: np.ndarray, size: int) -> Shortlists:
    """From the lists of the sources in `order`. The others of the `size` sources get an empty one."""
    starts, lengths = np.zeros((2, size), np.int64)
    starts[order], lengths[order] = starts_of(counts)[:-1], counts
    return starts, lengths, rows


def collected(search: Callable[[int, np.ndarray, np.ndarray], int], counts: np.ndarray, out: np.ndarray) -> np.ndarray:
    """A batch's shortlists, end to end. Its compiled search goes on from some source until `out` is full."""
    done, rows = 0, [out[:0]]
    while (start := done) < len(counts):
        done = search(start, counts, out)
        rows.append(out[: counts[start:done].sum()].copy())
    return np.concatenate(rows)


@dataclass
class Batches:
    targets: Targets
    sources: Sources
    ahead: list[Ahead]
    metric: Metric
    k: int
    threads: int
    memory: int
    _idle: list[tuple[Scratch, np.ndarray]] = field(init=False, default_factory=list)
    """The threads' working space and room for shortlists, kept from one search to the next."""

    def search(self, order: np.ndarray, *, locating: bool = False) -> BatchLists:
        """For the sources in `order`. When only `locating`, a count is a block near the source's first leaf."""
        each = -(-len(order) // self.threads)
        size = min(self._most_sources(), each, max(each // BATCHES, LEAST_SOURCES))
        loose = self.targets.tight < len(self.targets.slots) or None
        counts = np.empty(len(order), np.int64)

        def work(first: int) -> np.ndarray:
            batch = order[first : first + size]
            with self._room() as (scratch, out):
                for bound, its_rows in zip(() if locating else self.ahead, scratch.ahead, strict=False):
                    bound.fill(batch, its_rows, self.sources.stop)
                some = partial(walk, self.targets, self.sources, scratch, self.metric, loose, batch)
                return collected(some, counts[first : first + size], out[:0] if locating else out)

        rows = in_parallel(work, range(0, len(order), size), self.threads, stop=lambda: self.sources.stop.fill(1))
        return BatchLists(counts, np.concatenate(rows))

    def _most_sources(self) -> int:
        """In a batch."""
        most = min(MOST_SOURCES, MOST_LISTED // self.k, len(self.sources.probes))
        if row_bytes := 2 * len(self.targets.shape.sizes) * LANES * len(self.ahead):
            most = min(most, max(64, AHEAD_BYTES // row_bytes), self.memory // (row_bytes * self.threads))
        return max(most, 1)

    @contextmanager
    def _room(self) -> Iterator[tuple[Scratch, np.ndarray]]:
        try:
            room = self._idle.pop()
        except IndexError:
            size = self._most_sources()
            out = np.empty(size * self.k + len(self.targets.rows), np.int32)
            room = scratch_for(self.targets, self.k, size, len(self.ahead)), out
        yield room
        self._idle.append(room)
