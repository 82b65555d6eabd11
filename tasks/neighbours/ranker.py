"""Ranks partitions of the source. Either engine chooses the pairs, and the same SQL scores and ranks them.

Several threads may ask one ranker at once.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import ranges, row_bytes, starts_of, to_numpy
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attribute import attributes_of
from nearkin.tasks.neighbours.engine import EngineChoice
from nearkin.tasks.neighbours.picks.capacity import pools_of
from nearkin.tasks.neighbours.picks.picker import Picker
from nearkin.tasks.neighbours.scoring import Scorer, batch_cuts, numbered, paired, with_blanks, with_sums
from nearkin.tasks.neighbours.target_distance import TargetDistance

if TYPE_CHECKING:
    from nearkin.tasks.neighbours.shortlist import Shortlister

CROSS_JOIN_PAIRS = 10**7
"""For one query of the SQL engine. A listed pair counts as LISTED_PAIRS of them, for the memory that it takes."""
LISTED_PAIRS = 10
SUMS_BYTES = 100
"""That it takes to make one attribute's sums for a pair."""

Batches = tuple[list[int], Callable[[int, int], Tables]]
"""The source rows at which the batches begin and end, and the tables that the query reads for one of them."""


class NeighboursRanker:
    def __init__(self, job: NeighboursJob, prepared: Tables, options: Options) -> None:
        self.job, self.options = job, options
        self.attributes = attributes_of(job, prepared)
        target = prepared["target"].combine_chunks()
        self.target_ids, self.targets = target["target_id"], numbered(target.drop_columns("target_id"), "target_row")
        self.engine = EngineChoice(self.attributes, self.targets, options)
        self.scorer = Scorer(self.attributes, options)
        self.queries: dict[object, str] = {}
        between = TargetDistance(job, prepared, options) if job.diversity else None
        self.picker = Picker(job, prepared, options, between) if job.has_picks else None

    def rank(self, partition: pa.Table) -> Tables:
        if self.job.capacity:
            pool = self.nearest(partition, self.job.pool_size)
            nearest = self.with_ids(partition, pool.filter(to_numpy(pool["rank"]) <= self.job.k))
            return {"neighbours": nearest, "internal.source": partition} | pools_of(partition["source_id"], pool)
        lists = self.lists(partition, self.job.k)
        return {name: self.with_ids(partition, rows) for name, rows in lists.items()} | {"internal.source": partition}

    def lists(self, partition: pa.Table, k: int, *, again: bool = False) -> Tables:
        """`neighbours` and, if the job asks for them, `picks`, with rows in place of ids."""
        if not self.picker:
            return {"neighbours": self.nearest(partition, k, again=again)}
        return self.picker.lists(self.nearest(partition, max(k, self.job.pool_size), again=again), k)

    def with_ids(self, partition: pa.Table, rows: pa.Table) -> pa.Table:
        sides = [(partition["source_id"], rows["source_row"]), (self.target_ids, rows["target_row"])]
        ids = in_parallel(lambda side: side[0].take(side[1]), sides, self.options.threads if len(rows) > 10**4 else 1)
        return pa.table([*ids, *rows.columns[2:]], ["source_id", "target_id", *rows.column_names[2:]])

    def nearest(self, partition: pa.Table, k: int, *, again: bool = False) -> pa.Table:
        """`source_row`, `target_row`, `rank` and `distance`. `again` says that many more such calls will follow."""
        sources = numbered(partition.drop_columns("source_id").combine_chunks(), "source_row")

        def cross_join(some: pa.Table, targets: pa.Table) -> pa.Table:
            return self.scorer.fetch(self._query(sources, k, False), {"sources": some, "targets": targets})

        shortlisted = self.engine.takes_index(sources, k, again, cross_join)
        cuts, tables = self._shortlists(sources, k, again) if shortlisted else self._cross_joins(sources, k)
        return self.scorer.fetch_batches(self._query(sources, k, shortlisted), cuts, tables, self.options.threads)

    def _cross_joins(self, sources: pa.Table, k: int) -> Batches:
        pairs = len(self.targets) + LISTED_PAIRS * min(k, len(self.targets))
        dear = len(sources) * pairs * self.engine.most_pair_seconds(sources) > 0.02
        budget = min(CROSS_JOIN_PAIRS, len(sources) * pairs) if dear else CROSS_JOIN_PAIRS
        cuts = batch_cuts(np.full(len(sources), pairs), budget, self.options.threads)
        return cuts, lambda start, stop: {"sources": sources.slice(start, stop - start), "targets": self.targets}

    def _shortlists(self, sources: pa.Table, k: int, again: bool) -> Batches:
        starts, lengths, rows = self._shortlister.shortlist(sources, k, again)
        own, other = self._gathered(sources), self._gathered(self.targets)

        def pairs(start: int, stop: int) -> Tables:
            source_rows = np.repeat(np.arange(start, stop, dtype=np.int32), lengths[start:stop])
            target_rows = rows[ranges(starts[start:stop], lengths[start:stop])]
            listed = paired(own, source_rows, other, target_rows)
            return {"shortlist": with_sums(listed, self.attributes, sources, self.targets)}

        sizes = lengths * (row_bytes(own) + SUMS_BYTES * sum(bool(attribute.summed) for attribute in self.attributes))
        if self._target_bytes.strides == (0,):  # all of one size
            sizes += lengths * self._target_bytes[0]
        else:
            listed = starts_of(self._target_bytes[rows])
            sizes += listed[starts + lengths] - listed[starts]
        return batch_cuts(sizes, self.scorer.batch_bytes, self.options.threads), pairs

    def _gathered(self, features: pa.Table) -> pa.Table:
        """The columns that are copied for each shortlisted pair."""
        left = {"excluded", *(name for a in self.attributes if a.summed for name in (a.s, a.t))}
        return features.select([name for name in features.column_names if name not in left])

    @cached_property
    def _target_bytes(self) -> np.ndarray:
        return row_bytes(self._gathered(self.targets))

    @cached_property
    def _shortlister(self) -> "Shortlister":
        from nearkin.tasks.neighbours.shortlist import Shortlister

        return Shortlister(self.job, self.attributes, self.targets, self.scorer, self.options)

    def _query(self, sources: pa.Table, k: int, shortlisted: bool) -> str:
        blanks = with_blanks(sources, self.targets)
        if (key := (blanks, k, shortlisted)) not in self.queries:
            farthest = 1 if self.job.normalise else 1 + sum(attribute.weight for attribute in self.attributes)
            self.queries[key] = sql.render(
                "neighbours/rank",
                job=self.job,
                attributes=self.attributes,
                blanks=blanks,
                k=min(k, len(self.targets)),
                shortlisted=shortlisted,
                target_count=len(self.targets),
                integer="bigint" if farthest * 2e9 * len(self.targets) < 2**63 else "hugeint",
            )
        return self.queries[key]
