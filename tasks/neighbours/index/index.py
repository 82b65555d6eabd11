"""Shortlists targets for sources."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nearkin.tasks.common.arrays import starts_of
from nearkin.tasks.neighbours.index.arrays import Metric, Sources
from nearkin.tasks.neighbours.index.batches import Batches
from nearkin.tasks.neighbours.index.build import Term, build
from nearkin.tasks.neighbours.index.layout import Pools, uniform
from nearkin.tasks.neighbours.index.probes import QueryFeatures, probes_of
from nearkin.tasks.neighbours.index.sketch import Sketch, sketchable

TRIAL = 32
"""Sources on which the search is tried with and without a sketch."""


class Index:
    def __init__(self, terms: Sequence[Term], rows: np.ndarray, metric: Metric, threads: int, sort: bool) -> None:
        """`rows` numbers the targets, in the order that settles ties. For a few sources, sorting them does not pay."""
        self.terms, self.metric, self.threads = terms, metric, threads
        self.targets, self.directions = build(terms, rows, metric.power, threads, sort)
        self.sketches: dict[tuple[int, ...], Sketch] = {}

    def shortlist(
        self, queries: Sequence[QueryFeatures], size: int, excluded: tuple[np.ndarray, np.ndarray], k: int, memory: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Targets that include each source's k nearest: where a source's start, how many they are, and their rows."""
        pools, k = Pools(), min(k, len(self.targets.rows))
        probes, targets = probes_of(self.terms, queries, size, self.targets, self.metric, pools, self.threads)
        excluded_starts, excluded_rows = (uniform(part, np.int64) for part in excluded)
        sources = Sources(
            probes, pools.numbers.joined(), pools.bags(), excluded_starts, excluded_rows, np.empty((0, 2))
        )
        vectors = list(zip(pools.directions, self.directions, strict=True))
        batches, order = Batches(targets, sources, vectors, self.metric, k, self.threads, memory), np.arange(size)

        # Like sources visit the same blocks, so taken in turn they find them in the processor's cache.
        if size > 1000 and targets.cells.nbytes + targets.words.nbytes + targets.common.nbytes > 2**20:
            order = np.argsort(batches.search(order, locating=True).counts)
        if size >= 8 * TRIAL:
            batches = self._sketched_if_quicker(batches, order[:: size // TRIAL].copy())
        found = batches.search(order)
        starts, lengths = np.empty((2, size), np.int64)
        starts[order], lengths[order] = starts_of(found.counts)[:-1], found.counts
        return starts, lengths, found.rows

    def _sketched_if_quicker(self, batches: Batches, trial: np.ndarray) -> Batches:
        lines = sketchable(self.terms, batches.targets, batches.sources.probes, self.metric)
        if not lines:
            return batches
        # Work is counted in visits to a block. Multiplying by one costs a small part of a visit.
        multiplying = len(trial) * len(self.targets.shape.sizes) * (0.03 + 2 / len(lines))
        visits = batches.search(trial).visits
        if visits < multiplying:
            return batches
        if (key := tuple(lines)) not in self.sketches:
            self.sketches[key] = Sketch([self.terms[term] for term in lines], self.targets)
        sketch = self.sketches[key]
        unit, bounds = sketch.of_sources(batches.sources.probes, np.array(list(lines.values())))
        sketched = replace(
            batches,
            targets=batches.targets._replace(sketch_length=sketch.length),
            sources=batches.sources._replace(sketch=bounds),
            vectors=[*batches.vectors, (unit, sketch.packed)],
        )
        return sketched if multiplying + sketched.search(trial).visits < visits else batches
