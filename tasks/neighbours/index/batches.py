"""Runs the compiled search over batches of sources, on several threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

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

        def work(first: int) -> list[np.ndarray]:
            batch, lengths, done, rows = order[first : first + size], counts[first:], 0, []
            with self._room() as (scratch, out):
                for bound, its_rows in zip(() if locating else self.ahead, scratch.ahead, strict=False):
                    bound.fill(batch, its_rows, self.sources.stop)
                out = out[:0] if locating else out
                while (start := done) < len(batch):
                    done = walk(self.targets, self.sources, scratch, self.metric, batch, start, lengths, out, loose)
                    rows.append(out[: lengths[start:done].sum()].copy())
            return rows

        rows = in_parallel(work, range(0, len(order), size), self.threads, stop=lambda: self.sources.stop.fill(1))
        return BatchLists(counts, np.concatenate(list(chain(*rows))))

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
