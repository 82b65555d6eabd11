"""Ranks the stored targets for a row that is in no table."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Integral
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.common import MAX_K
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.attribute import column_text
from nearkin.tasks.neighbours.contributions import id_column
from nearkin.tasks.neighbours.ranker import NeighboursRanker
from nearkin.tasks.results.features import StoredFeatures
from nearkin.tasks.results.lookup import RowLookup
from nearkin.tasks.results.query_row import QueryEncoder
from nearkin.tasks.results.texts import texts_query
from nearkin.tasks.results.where import ids_where

CONDITIONS_KEPT = 16
"""How many values of `where` keep their targets and their index for the next query."""


class QueryRanker:
    """A ranker that builds its index once it is asked a second time."""

    def __init__(self, ranker: NeighboursRanker) -> None:
        self._ranker, self._asked = ranker, False

    def rank(self, source: pa.Table, k: int, table: str) -> pa.Table:
        again, self._asked = self._asked, True
        lists = self._ranker.lists(source, k, again=again)
        return self._ranker.with_ids(source, lists[table]).drop_columns("source_id")


class Queries:
    def __init__(self, features: StoredFeatures) -> None:
        self.features, self.job, self.db = features, features.job, features.db
        self._encoder = QueryEncoder(features)
        self._ranker_for = lru_cache(CONDITIONS_KEPT)(self._ranker)

    def nearest(self, values: Mapping[str, Any], k: int | None, where: str | None, table: str) -> pa.Table:
        """The rows that a run would put in `table`, of the targets that meet `where`."""
        if k is not None and not (isinstance(k, Integral) and 1 <= k <= MAX_K):
            raise JobError(f"k is {k!r}. Ask for 1 to {MAX_K:,} neighbours.")
        source = self._encoder.encode(values)
        if ranker := self._ranker_for(where or None):
            return ranker.rank(source, k or self.job.k, table)
        return self.db.table(f"select * exclude (source_id) from result.{table} limit 0")

    def _ranker(self, where: str | None) -> QueryRanker | None:
        """None if no target meets the condition."""
        if where is None:
            return QueryRanker(self.features.ranker())
        ids = ids_where(self.db, "target", id_column(self.job.target or self.job.source), where)
        rows = pc.indices_nonzero(pc.is_in(self.features.targets["target"]["target_id"], ids))
        return QueryRanker(self.features.ranker(rows)) if len(rows) else None

    def described(self, ranked: pa.Table, asked: Iterable[str]) -> pa.Table:
        """A query's rows, with each target's label and its values for the attributes that were asked about."""
        asked = set(map(folded, asked))
        wanted = (a for a in self.features.attributes if asked & set(map(folded, [a.name, *a.columns("source")])))
        columns = list(dict.fromkeys(column for attribute in wanted for column in attribute.columns("target")))
        texts = texts_query(self.job, "target", [column_text("target", column) for column in columns])
        targets = RowLookup(self.db, texts).for_each(ranked["target_id"])
        own = ["target_id", "label", "rank", "distance"]
        names = [f"target.{column}" if column in {*own, "target", "name"} else column for column in columns]
        return pa.table([*targets.columns[:2], ranked["rank"], ranked["distance"], *targets.columns[2:]], own + names)
