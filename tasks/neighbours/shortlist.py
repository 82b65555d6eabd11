"""Puts a job to the index in the index's own terms. Importing this module imports Numba."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import from_lists, nulls, taken_rows, to_numpy, whole
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.copies import copies
from nearkin.tasks.neighbours.index.arrays import Metric
from nearkin.tasks.neighbours.index.build import Term
from nearkin.tasks.neighbours.index.index import Index
from nearkin.tasks.neighbours.index.probes import QueryFeatures
from nearkin.tasks.neighbours.scoring import Scorer

SORT_FROM = 50
"""Sources. For fewer, looking at every target is quicker than sorting the targets."""


class Shortlister:
    def __init__(
        self, job: NeighboursJob, attributes: Sequence[Attribute], targets: pa.Table, scorer: Scorer, options: Options
    ) -> None:
        self.job, self.attributes, self.scorer, self.options = job, attributes, scorer, options
        self.targets = targets.select([attribute.t for attribute in attributes])
        self.searched, self.sorted, self.copies_kept = 0, False, 0.0

    def shortlist(self, sources: pa.Table, k: int, again: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `Index.shortlist`."""
        k += self.job.drops_self  # SQL drops the row itself, so that identical rows can share a shortlist
        sources = sources.select([a.s for a in self.attributes] + ["excluded"] * bool(self.job.exclude))
        first, earlier = copies(self.scorer, sources, 1)
        if earlier.any():
            sources = taken_rows(sources, np.flatnonzero(earlier == 0))
        excluded = np.zeros(len(sources) + 1, np.int64), np.empty(0, np.int64)
        if self.job.exclude:
            starts, rows = from_lists(whole(sources["excluded"]))
            excluded = starts, to_numpy(rows)

        self.searched += len(sources)
        sort, needed = again or self.searched >= SORT_FROM, k + int(np.diff(excluded[0]).max())
        if needed > self.copies_kept or sort > self.sorted:
            self._build(sort, needed if needed == k else 2 * needed)

        threads = self.options.threads if len(sources) > 10_000 else 1
        queries = in_parallel(lambda a: _query_features(a, whole(sources[a.s])), self.attributes, threads)
        starts, lengths, rows = self.index.shortlist(queries, len(sources), excluded, k, self.options.memory // 8)
        searched_as = (np.cumsum(earlier == 0) - 1)[first]
        return starts[searched_as], lengths[searched_as], rows

    def _build(self, sort: bool, needed: int) -> None:
        """Of identical targets, only the first few can ever be listed."""
        targets, rows = self.targets, np.arange(len(self.targets))
        if sort:
            rows = np.flatnonzero(copies(self.scorer, targets, needed)[1] < needed)
        self.sorted, self.copies_kept = sort, math.inf
        if len(rows) < len(targets):
            targets, self.copies_kept = taken_rows(targets, rows), needed
        terms = [_term(attribute, whole(targets[attribute.t])) for attribute in self.attributes]
        self.index = Index(terms, rows, self._metric(), self.options.threads, sort)

    def _metric(self) -> Metric:
        job, supremum = self.job, self.job.metric == "supremum"
        power = 1.0 if supremum else job.power
        scale = 1 if job.normalise else sum(attribute.weight for attribute in self.attributes) ** (1 / power)
        steepest = 1 / min(1, *(attribute.leniency for attribute in self.attributes))
        # SQL applies max_distance itself, so this only has to be no smaller.
        farthest = math.inf if job.max_distance is None else float(np.floor(job.max_distance * 1e9 * (1 + 1e-15)))
        return Metric(power, supremum, job.normalise, 5e-14 * scale * steepest, farthest)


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
