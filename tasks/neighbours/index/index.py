"""Shortlists targets for sources."""

import timeit
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.tasks.common.arrays import starts_of
from nearkin.tasks.neighbours.index import dense
from nearkin.tasks.neighbours.index.arrays import Metric, Sources
from nearkin.tasks.neighbours.index.batches import Batches
from nearkin.tasks.neighbours.index.build import Term, build
from nearkin.tasks.neighbours.index.forms import Directions
from nearkin.tasks.neighbours.index.layout import Pools, uniform
from nearkin.tasks.neighbours.index.margins import with_margins
from nearkin.tasks.neighbours.index.probes import QueryFeatures, probes_of
from nearkin.tasks.neighbours.index.projection import Projection
from nearkin.tasks.neighbours.index.sketch import Sketch, sketchable

SORT_FROM = 50
"""Sources. For fewer, looking at every target is quicker than sorting the targets."""
TRIAL = 32
"""Sources on which the search is tried with and without a sketch."""
PRODUCT_SECONDS = 1e-11
"""About the least that a sketch takes for one number of one pair."""


class Index:
    def __init__(
        self, terms: Sequence[Term], rows: np.ndarray, metric: Metric, threads: int, sources: int, k: int
    ) -> None:
        """`rows` numbers the targets, in the order that settles ties. `sources` and `k` say what work to expect."""
        self.terms, self.metric, self.threads = terms, metric, threads
        directions = [term.form.vectors for term in terms if isinstance(term.form, Directions)]
        with _matrix_threads(threads, directions):
            self.projections = [Projection(vectors, sources, k) for vectors in directions]
            quantised = self._quantised(directions)
        self.targets = build(
            terms, rows, self._order(quantised, len(rows)), metric.power, threads, sources >= SORT_FROM
        )
        self.packed = [dense.packed(pairs, self.targets.shape) for pairs in quantised]
        self.sketches: dict[tuple[int, ...], Sketch] = {}

    def shortlist(
        self, queries: Sequence[QueryFeatures], size: int, excluded: tuple[np.ndarray, np.ndarray], k: int, memory: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Targets that include each source's k nearest: where a source's start, how many they are, and their rows."""
        pools, k = Pools(), min(k, len(self.targets.rows))
        metric = with_margins(self.metric, self.terms, queries)
        probes, targets = probes_of(self.terms, queries, size, self.targets, self.metric, pools, self.threads)
        excluded_starts, excluded_rows = (uniform(part, np.int64) for part in excluded)
        pooled, no_sketch = (pools.numbers.joined(), pools.floats.joined(), pools.bags()), np.empty((0, 2))
        sources = Sources(probes, *pooled, excluded_starts, excluded_rows, no_sketch, stop=np.zeros(1, np.int64))
        with _matrix_threads(self.threads, pools.directions):
            quantised = self._quantised(pools.directions)
        vectors = list(zip(quantised, self.packed, strict=True))
        batches = Batches(targets, sources, vectors, metric, k, self.threads, memory)

        # Like sources visit the same blocks, so taken in turn they find them in the processor's cache.
        order = self._order(quantised, size).astype(np.int64)
        if size > 1000 and targets.cells.nbytes + targets.words.nbytes + targets.common.nbytes > 2**20:
            order = order[np.argsort(batches.search(order, locating=True).counts, kind="stable")]
        if size >= 8 * TRIAL:
            batches = self._sketched_if_quicker(batches, order[:: size // TRIAL].copy())
        found = batches.search(order)
        starts, lengths = np.empty((2, size), np.int64)
        starts[order], lengths[order] = starts_of(found.counts)[:-1], found.counts
        return starts, lengths, found.rows

    def _quantised(self, directions: list[np.ndarray]) -> list[np.ndarray]:
        return [projection.quantised(some) for projection, some in zip(self.projections, directions, strict=True)]

    def _order(self, quantised: list[np.ndarray], size: int) -> np.ndarray:
        return self.projections[0].order(quantised[0], self.threads) if quantised else np.arange(size, dtype=np.int32)

    def _sketched_if_quicker(self, batches: Batches, trial: np.ndarray) -> Batches:
        lines = sketchable(self.terms, batches.targets, batches.sources.probes, self.metric)
        if not lines:
            return batches
        seconds = _seconds(batches, trial)
        if seconds < len(trial) * len(self.targets.rows) * len(lines) * PRODUCT_SECONDS:
            return batches
        if (key := tuple(lines)) not in self.sketches:
            self.sketches[key] = Sketch([self.terms[term] for term in lines], self.targets)
        sketch = self.sketches[key]
        pairs, bounds = sketch.of_sources(batches.sources.probes, np.array(list(lines.values())))
        vectors = [*batches.vectors, (pairs, sketch.packed)]
        sketched = replace(batches, sources=batches.sources._replace(sketch=bounds), vectors=vectors)
        return sketched if _seconds(sketched, trial) < seconds else batches


def _seconds(batches: Batches, trial: np.ndarray) -> float:
    """The better of two tries, as the first may have to load its code."""
    return min(timeit.repeat(lambda: batches.search(trial), number=1, repeat=2)) * batches.threads


def _matrix_threads(threads: int, directions: list[np.ndarray]) -> AbstractContextManager[object]:
    """Holds NumPy's matrix products to the run's threads. That takes some milliseconds, so only where there are any."""
    return threadpool_limits(threads, "blas") if directions else nullcontext()
