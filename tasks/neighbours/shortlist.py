"""Puts a job to the index in the index's own terms. Importing this module imports Numba."""

import math
import threading
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import from_lists, nulls, starts_of, taken_rows, to_numpy, whole
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.rounding import BILLION
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.copies import copies
from nearkin.tasks.neighbours.index.arrays import Excluded, Metric
from nearkin.tasks.neighbours.index.batches import Shortlists
from nearkin.tasks.neighbours.index.build import Term
from nearkin.tasks.neighbours.index.index import SORT_FROM, Index
from nearkin.tasks.neighbours.index.prefix_index import PrefixIndex, has_few_terms
from nearkin.tasks.neighbours.index.probes import QueryFeatures
from nearkin.tasks.neighbours.scoring import Scorer

CHUNK_BYTES = 2**24
"""Of the features of the sources that are searched for together. The search makes several copies of them."""
HARMLESS_COPIES = 32
"""Up to so many identical targets cost less to search than to leave out, which takes a copy of all features."""


class Shortlister:
    def __init__(
        self, job: NeighboursJob, attributes: Sequence[Attribute], targets: pa.Table, scorer: Scorer, options: Options
    ) -> None:
        self.job, self.attributes, self.scorer, self.options = job, attributes, scorer, options
        self.targets = targets.select([attribute.t for attribute in attributes])
        self.searched, self.sorted, self.copies_kept = 0, False, 0.0
        self.lock = threading.Lock()

    def shortlist(self, sources: pa.Table, k: int, again: bool) -> Shortlists:
        """As `Index.shortlist`."""
        k += self.job.drops_self  # SQL drops the row itself, so that identical rows can share a shortlist
        sources = sources.select([a.s for a in self.attributes] + ["excluded"] * bool(self.job.exclude))
        first, earlier = copies(self.scorer, sources, 1)
        distinct = np.flatnonzero(earlier == 0)
        excluded = np.diff(from_lists(whole(sources["excluded"]))[0]).max() if self.job.exclude else 0

        with self.lock:
            self.searched += len(distinct)
            expected = max(self.searched, SORT_FROM * again)
            if k + excluded > self.copies_kept or (expected >= SORT_FROM) > self.sorted:
                self._build(expected, k, 2 * (k + excluded) if excluded else k)
            index = self.index

        chunks = np.array_split(distinct, min(len(distinct), sources.nbytes // CHUNK_BYTES + 1))
        found = [
            self._search(index, sources if len(rows) == len(sources) else taken_rows(sources, rows), k)
            for rows in chunks
        ]
        offsets = starts_of([len(rows) for *_, rows in found])
        starts = np.concatenate([starts + offset for (starts, *_), offset in zip(found, offsets, strict=False)])
        lengths, rows = (np.concatenate([part[i] for part in found]) for i in (1, 2))
        searched_as = (np.cumsum(earlier == 0) - 1)[first]
        return starts[searched_as], lengths[searched_as], rows

    def _search(self, index: Index | PrefixIndex, sources: pa.Table, k: int) -> Shortlists:
        excluded = Excluded(np.zeros(len(sources) + 1, np.int64), np.empty(0, np.int64))
        if self.job.exclude:
            starts, rows = from_lists(whole(sources["excluded"]))
            excluded = Excluded(starts, to_numpy(rows).astype(np.int64))
        threads = self.options.threads if len(sources) > 10_000 else 1
        queries = in_parallel(lambda a: _query_features(a, whole(sources[a.s])), self.attributes, threads)
        return index.shortlist(queries, len(sources), excluded, k, self.options.memory // 8)

    def _build(self, sources: int, k: int, needed: int) -> None:
        """Of identical targets, only the first `needed` can ever be listed."""
        targets, rows = self.targets, np.arange(len(self.targets))
        if sources >= SORT_FROM:
            rows = np.flatnonzero(copies(self.scorer, targets, max(needed, HARMLESS_COPIES))[1] < needed)
        kept = needed if len(rows) < len(targets) else math.inf
        targets = taken_rows(targets, rows) if len(rows) < len(targets) else targets
        terms = [_term(attribute, whole(targets[attribute.t])) for attribute in self.attributes]
        metric, threads = self._metric(), self.options.threads
        tree = partial(Index, terms, rows, metric, threads, sources, k)
        self.index = PrefixIndex(terms[0], rows, metric, threads, tree) if has_few_terms(terms, metric) else tree()
        self.sorted, self.copies_kept = sources >= SORT_FROM, kept

    def _metric(self) -> Metric:
        job, supremum = self.job, self.job.metric == "supremum"
        # SQL applies max_distance itself, so this only has to be no smaller.
        farthest = math.inf if job.max_distance is None else float(np.floor(job.max_distance * BILLION * (1 + 1e-15)))
        return Metric(1.0 if supremum else job.power, supremum, job.normalise, farthest)


def _term(attribute: Attribute, features: pa.Array) -> Term:
    return Term(
        attribute.encoder.form(features),
        attribute.weight,
        attribute.leniency,
        attribute.limit,
        attribute.skips_blanks,
        blank=nulls(features) if features.null_count else None,
        neutral=_neutral(attribute, features),
    )


def _query_features(attribute: Attribute, features: pa.Array) -> QueryFeatures:
    if not attribute.mapping:
        blank = nulls(features) if features.null_count else None
        return QueryFeatures(attribute.encoder.query_features(features), None, blank, _neutral(attribute, features))
    starts, values = from_lists(features)
    if (neutral := _neutral(attribute, values)) is not None:
        neutral = np.diff(np.cumsum([False, *neutral])[starts]) > 0
    return QueryFeatures(attribute.encoder.query_features(values), np.diff(starts), None, neutral)


def _neutral(attribute: Attribute, features: pa.Array) -> np.ndarray | None:
    return None if attribute.neutral is None else to_numpy(features, -1) == attribute.neutral
