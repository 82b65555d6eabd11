"""What people ask of a neighbours result."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.common import MAX_K
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.attribute import attributes_of
from nearkin.tasks.neighbours.contributions import id_column
from nearkin.tasks.results.names import Names
from nearkin.tasks.results.pair import Pair
from nearkin.tasks.results.stored_neighbours import Stored


class NeighboursResult:
    def __init__(self, job: NeighboursJob, db: Connection, options: Options) -> None:
        self.job, self.db = job, db
        self.stored = Stored(job, db, options)
        self._target = job.target or job.source

    @cached_property
    def sources(self) -> Names:
        rows = self.job.source
        return Names("source", sql.render("results/names", table="source", id=id_column(rows), label=rows.label))

    @cached_property
    def targets(self) -> Names:
        rows = self._target
        return Names("target", sql.render("results/names", table="target", id=id_column(rows), label=rows.label))

    def neighbours(self, id: str) -> pa.Table:
        self.sources.of(self.db, id)
        query = sql.render("results/neighbours", names=self.targets.query, source_id=id)
        return self.db.table(query)

    def picks(self, id: str) -> pa.Table:
        self.sources.of(self.db, id)
        return self.db.table(sql.render("results/picks", names=self.targets.query, source_id=id))

    def explain(self, source_id: str, target_id: str) -> Pair:
        self.sources.of(self.db, source_id)
        self.targets.of(self.db, target_id)
        found = self.stored.explain(source_id, target_id)
        standing = sql.render("results/standing", source_id=source_id, target_id=target_id)
        [(rank, _, cut)] = self.db.rows(standing)
        pick = self.stored.standing(source_id, target_id) if self.job.has_picks else None
        return Pair(source_id, target_id, found.distance, rank, cut, found.dropped_by, found.attributes, pick)

    def query(self, values: Mapping[str, Any], k: int | None = None, neighbours: bool = False) -> pa.Table:
        if k is not None and not (isinstance(k, Integral) and 1 <= k <= MAX_K):
            raise JobError(f"k is {k!r}. Ask for 1 to {MAX_K:,} neighbours.")
        return self.stored.query(values, k, picks=self.job.has_picks and not neighbours).drop_columns("source_id")

    def described(self, ranked: pa.Table, asked: Iterable[str]) -> pa.Table:
        """A query's rows, with each target's label and its values for the attributes that were asked about."""
        asked = set(map(folded, asked))
        wanted = (a for a in attributes_of(self.job) if asked & set(map(folded, [a.name, *a.columns("source")])))
        columns = list(dict.fromkeys(column for attribute in wanted for column in attribute.columns("target")))
        query = sql.render("results/described", id=id_column(self._target), label=self._target.label, columns=columns)
        with self.db.cursor() as db:
            rows = db.register("ranked", ranked).table(query)
        own = rows.column_names[: -len(columns) or None]
        taken = {*own, "target", "name"}
        return rows.rename_columns(own + [f"target.{column}" if column in taken else column for column in columns])
