"""Shortlists targets with the search of prefix.py, or hands over to the tree where that would be quicker."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from nearkin.tasks.common.arrays import starts_of
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.index import prefix
from nearkin.tasks.neighbours.index.arrays import Excluded, Metric, heap_for
from nearkin.tasks.neighbours.index.batches import MOST_LISTED, MOST_SOURCES, Shortlists, collected, in_order
from nearkin.tasks.neighbours.index.build import Term
from nearkin.tasks.neighbours.index.index import TRIAL, Index
from nearkin.tasks.neighbours.index.layout import Bags, aligned, uniform
from nearkin.tasks.neighbours.index.margins import with_margins
from nearkin.tasks.neighbours.index.probes import QueryFeatures
from nearkin.tasks.neighbours.index.sets import Cosine, Vectors

MOST_TERMS = 12
"""In the mean target. Of longer ones, most signatures overlap."""
MOST_RANKS = 2**23
"""That fit the integers by which the postings are sorted."""


def has_few_terms(terms: Sequence[Term], metric: Metric) -> bool:
    """True if the whole distance is 1 − the cosine of short sparse vectors."""
    term, form = terms[0], terms[0].form
    plain = len(terms) == 1 and metric.normalise and term.leniency == 1 and term.limit == np.inf
    if not plain or not isinstance(form, Cosine):
        return False
    return form.terms < MOST_RANKS and len(form.vectors.terms) <= MOST_TERMS * len(form.vectors.squares)


class PrefixIndex:
    def __init__(self, term: Term, rows: np.ndarray, metric: Metric, threads: int, tree: Callable[[], Index]) -> None:
        assert isinstance(term.form, Cosine)
        self.term, self.metric, self.threads, self.tree = term, metric._replace(power=1.0), threads, cache(tree)
        counts = np.bincount(term.form.vectors.terms, minlength=term.form.terms)
        self.ranks = np.argsort(np.argsort(counts, kind="stable")).astype(np.int32)
        vectors, entries = self._ranked(term.form.vectors)
        falling = np.rint((1 - entries["reach"]) * prefix.REACH_STEPS).astype(np.int64)
        order = np.sort((vectors.terms * np.int64(256) + falling) << 32 | entries["place"]) & 0xFFFFFFFF
        left_out = term.blank if term.skips_blanks and term.blank is not None else np.zeros(len(rows), bool)
        self.postings = prefix.Postings(
            starts_of(np.sort(counts)), entries.take(order), vectors, np.flatnonzero(~left_out), uniform(rows, np.int32)
        )

    def _ranked(self, vectors: Vectors) -> tuple[Bags, np.ndarray]:
        ranks = self.ranks[vectors.terms]
        order = np.argsort(vectors.rows() << 32 | ranks)
        ranked = Bags(vectors.starts, ranks[order], vectors.weights[order])
        prefix.fill_entries(ranked, entries := np.empty(len(order), prefix.ENTRY))
        return ranked, entries

    def shortlist(
        self, queries: Sequence[QueryFeatures], size: int, excluded: Excluded, k: int, memory: int
    ) -> Shortlists:
        """As `Index.shortlist`."""
        [wanted], targets = queries, len(self.postings.rows)
        if wanted.counts is not None:
            return self.tree().shortlist(queries, size, excluded, k, memory)
        sources, metric = self._ranked(wanted.values), with_margins(self.metric, [self.term], queries)
        k = min(k, targets)

        def search(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
            """The shortlists' lengths, their rows, and the postings that were read."""
            read, counts = aligned((1,), np.int64), np.empty(len(batch), np.int64)
            room = prefix.Room(heap_for(k, targets), np.zeros(len(self.ranks)), np.zeros(targets, np.int64), read)
            some = partial(prefix.search, self.postings, *sources, excluded, room, metric, batch)
            return counts, collected(some, counts, np.empty(len(batch) * k + targets, np.int32)), read[0]

        order = np.arange(size) if wanted.blank is None else np.flatnonzero(~wanted.blank)
        found = [search(trial := order[:: len(order) // TRIAL + 1].copy())]
        if len(trial) < len(order):
            if found[0][2] > len(trial) * _tree_cost(k, targets):
                return self.tree().shortlist(queries, size, excluded, k, memory)
            batches = np.array_split(order, self.threads * (len(order) // min(MOST_SOURCES, MOST_LISTED // k) + 1))
            found = in_parallel(search, batches, self.threads)
        counts, rows, _ = zip(*found, strict=True)
        return in_order(order, np.concatenate(counts), np.concatenate(rows), size)


def _tree_cost(k: int, targets: int) -> float:
    """The postings that can be read in the time that the tree takes for one source."""
    return 100 + 25 * k + targets / 100
