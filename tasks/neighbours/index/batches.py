"""Runs the compiled search over batches of sources, on several threads."""

import threading
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.index import dense
from nearkin.tasks.neighbours.index.arrays import Metric, Sources, Targets, scratch_for
from nearkin.tasks.neighbours.index.layout import LANES, TILE
from nearkin.tasks.neighbours.index.walk import walk

MOST_SOURCES = 512
COSINE_BYTES = 2**24
"""For one thread's batch, so that its cosines stay in the processor's cache, unless that is under 64 sources."""


class BatchLists(NamedTuple):
    counts: np.ndarray
    rows: np.ndarray
    """The shortlists, end to end."""


@dataclass
class Batches:
    targets: Targets
    sources: Sources
    vectors: list[tuple[np.ndarray, np.ndarray]]
    """For each set of dense vectors: the sources' as quantised, and the targets' as packed."""
    metric: Metric
    k: int
    threads: int
    memory: int

    def search(self, order: np.ndarray, *, locating: bool = False) -> BatchLists:
        """For the sources in `order`. When only `locating`, a count is where the source's first leaf is."""
        size = min(MOST_SOURCES, -(-len(order) // self.threads))
        if self.vectors:
            cosine_bytes = 2 * len(self.targets.shape.sizes) * LANES * len(self.vectors)
            size = max(
                1, min(size, max(64, COSINE_BYTES // cosine_bytes), self.memory // (cosine_bytes * self.threads))
            )
        loose = self.targets.tight < len(self.targets.slots) or None
        counts, own = np.empty(len(order), np.int64), threading.local()

        def work(first: int) -> list[np.ndarray]:
            if not hasattr(own, "scratch"):
                own.scratch = scratch_for(self.targets, self.k, size, [pairs.shape[1] for pairs, _ in self.vectors])
                own.out = np.empty(0 if locating else size * self.k + len(self.targets.rows), np.int32)
            batch, lengths, scratch, out = order[first : first + size], counts[first:], own.scratch, own.out
            if not locating:
                self._multiply(batch, scratch.cosines)
            done, rows = 0, []
            while done < len(batch):
                start, done = (
                    done,
                    walk(self.targets, self.sources, scratch, self.metric, batch, done, lengths, out, loose),
                )
                rows.append(out[: lengths[start:done].sum()].copy())
            return rows

        rows = in_parallel(work, range(0, len(order), size), self.threads, stop=lambda: self.sources.stop.fill(1))
        return BatchLists(counts, np.concatenate(list(chain(*rows))))

    def _multiply(self, batch: np.ndarray, cosines: np.ndarray) -> None:
        tiles = np.resize(batch, -(-len(batch) // TILE) * TILE)
        for (pairs, packed), out in zip(self.vectors, cosines, strict=True):
            dense.multiply(self.targets.shape, packed, pairs[tiles], out, self.sources.stop)
