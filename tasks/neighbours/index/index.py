"""Shortlists targets for sources."""

import timeit
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.tasks.neighbours.index.ahead import Ahead
from nearkin.tasks.neighbours.index.all_edits import AllEdits
from nearkin.tasks.neighbours.index.arrays import Excluded, Metric, Sources
from nearkin.tasks.neighbours.index.batches import Batches, Shortlists, in_order
from nearkin.tasks.neighbours.index.build import Term, build
from nearkin.tasks.neighbours.index.dense import Cosines, Packed
from nearkin.tasks.neighbours.index.forms import Directions
from nearkin.tasks.neighbours.index.layout import SEQUENCES, Pools
from nearkin.tasks.neighbours.index.margins import with_margins
from nearkin.tasks.neighbours.index.probes import QueryFeatures, probes_of
from nearkin.tasks.neighbours.index.projection import Projection, cheapest_projection
from nearkin.tasks.neighbours.index.sketch import Sketch, sketchable

SORT_FROM = 50
"""Sources. For fewer, looking at every target is quicker than sorting the targets."""
TRIAL = 32
"""Sources on which the search is tried with and without a bound that is worked out ahead."""
PRODUCT_SECONDS = 1e-11
"""About the least that a sketch takes for one number of one pair."""
EDITS_SECONDS = 2e-10
"""The same for counting one pair's edits ahead."""


class Index:
    def __init__(
        self, terms: Sequence[Term], rows: np.ndarray, metric: Metric, threads: int, sources: int, k: int
    ) -> None:
        """`rows` numbers the targets, in the order that settles ties. `sources` and `k` say what work to expect."""
        self.terms, self.metric, self.threads = terms, metric, threads
        directions = [term.form.vectors for term in terms if isinstance(term.form, Directions)]
        with _one_matrix_thread(directions):
            self.projections = [cheapest_projection(vectors, sources, k, threads) for vectors in directions]
            order = self._order(directions, len(rows))
            self.targets = build(terms, rows, order, metric.power, threads, sources >= SORT_FROM)
            quantised = map(Projection.targets, self.projections, directions)
            self.packed = [Packed(vectors, self.targets.shape) for vectors in quantised]
        self.sketches: dict[tuple[int, ...], Sketch] = {}

    def shortlist(
        self, queries: Sequence[QueryFeatures], size: int, excluded: Excluded, k: int, memory: int
    ) -> Shortlists:
        """Targets that include each source's k nearest."""
        pools, k = Pools(), min(k, len(self.targets.rows))
        metric = with_margins(self.metric, self.terms, queries)
        probes, targets = probes_of(self.terms, queries, size, self.targets, self.metric, pools, self.threads)
        pooled, no_sketch = (pools.numbers.joined(), pools.floats.joined(), pools.bags()), np.empty((0, 2))
        sources = Sources(probes, *pooled, excluded, no_sketch, stop=np.zeros(1, np.int64))
        with _one_matrix_thread(pools.directions):
            quantised = map(Projection.sources, self.projections, pools.directions)
            ahead: list[Ahead] = list(map(Cosines, quantised, self.packed))
            order = self._order(pools.directions, size).astype(np.int64)
        batches = Batches(targets, sources, ahead, metric, k, self.threads, memory)

        # Like sources visit the same blocks, so taken in turn they find them in the processor's cache.
        if size > 1000 and targets.cells.nbytes + targets.words.nbytes + targets.common.nbytes > 2**20:
            blocks = batches.search(order, locating=True).counts
            order = order[np.argsort(blocks.astype(np.min_scalar_type(blocks.max())), kind="stable")]
        if size >= 8 * TRIAL:
            batches = _with_all_edits_if_quicker(batches, order)
            batches = self._sketched_if_quicker(batches, order[:: size // TRIAL].copy())
        return in_order(order, *batches.search(order), size)

    def _order(self, directions: list[np.ndarray], size: int) -> np.ndarray:
        return self.projections[0].order(directions[0]) if directions else np.arange(size, dtype=np.int32)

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
        cosines, bounds = sketch.of_sources(batches.sources.probes, np.array(list(lines.values())))
        sketched = replace(batches, sources=batches.sources._replace(sketch=bounds), ahead=[*batches.ahead, cosines])
        return sketched if _seconds(sketched, trial) < seconds else batches


def _with_all_edits_if_quicker(batches: Batches, order: np.ndarray) -> Batches:
    """Where the other attributes prune well, it is quicker to count edits only in the leaves that are visited."""
    slots = batches.targets.slots.copy()
    spellings = np.flatnonzero((slots["form"] == SEQUENCES) & (slots["probes"] == 1))
    if not len(spellings):
        return batches
    # A batch shares the work of making its tables, so a fair trial takes more sources.
    trial = order[:: len(order) // np.clip(len(order) // 64, TRIAL, 8 * TRIAL)].copy()
    seconds = _seconds(batches, trial)
    if seconds < len(trial) * len(batches.targets.rows) * len(spellings) * EDITS_SECONDS:
        return batches
    slots["products"][spellings] = len(batches.ahead) + np.arange(len(spellings))
    targets = batches.targets._replace(slots=slots, spelled=slots["form"].tolist().count(SEQUENCES) > len(spellings))
    ahead = [*batches.ahead, *(AllEdits(targets, batches.sources, slot) for slot in slots[spellings])]
    counted = replace(batches, targets=targets, ahead=ahead)
    return counted if _seconds(counted, trial) < seconds else batches


def _seconds(batches: Batches, trial: np.ndarray) -> float:
    """The better of two tries, as the first has to load its code and take its memory."""
    return min(timeit.repeat(lambda: batches.search(trial), number=1, repeat=2)) * batches.threads


def _one_matrix_thread(directions: list[np.ndarray]) -> AbstractContextManager[object]:
    """The run's own threads share NumPy's matrix products. Saying so takes milliseconds, so only if there are any."""
    return threadpool_limits(1, "blas") if directions else nullcontext()
