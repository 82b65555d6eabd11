"""Reads `items:` and `users:`, and has a neighbours job compare their attributes."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.job.common import MAX_K
from nearkin.schemas.job.inputs import Rows
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.ratings import Content, RatingsJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.arrays import starts_of
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.rounding import BILLION
from nearkin.tasks.common.sparse import Csr, numbers, table
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ingest import ROW, Table, ingest
from nearkin.tasks.ratings.data.matrix import codes_of
from nearkin.tasks.validate import validate

CONTENT_PREFIX = "content."
# The larger the catalogue, the fewer items each votes for, so that the pairs stay near MOST_PAIRS.
MOST_LINKS, FEWEST_LINKS, MOST_PAIRS = 100, 10, 2_000_000


class Side:
    """A table of items or users that gives their ids and labels, and the columns that picks go by."""

    def __init__(self, job: RatingsJob, db: Connection, options: Options, key: str) -> None:
        self.job, self.db, self.options, self.key = job, db, options, key
        self.spec: Content = getattr(job, key)
        self.needs = [ColumnSpec(self.spec.id or ROW, "id", f"{key}.id", filled=True, unique=True)]
        if self.spec.label:
            self.needs.append(ColumnSpec(self.spec.label, "any", f"{key}.label"))
        self.picks = key == "items" and bool(job.boost or job.at_most)

    def ingest(self) -> None:
        if self.picks:
            from nearkin.tasks.neighbours.picks.columns import PickColumns

            self.pick_columns = PickColumns(self.job, self.spec)
        self.table: Table = ingest(self.db, self.key, self.spec, self._all_needs(None))

    def _all_needs(self, table: Table | None) -> list[ColumnSpec]:
        return self.needs + (self.pick_columns.needs(self.needs, table) if self.picks else [])

    def validate(self) -> None:
        validate(self.table, self._all_needs(self.table), self.job)

    def ids(self) -> pa.Array:
        return self.table.read(self.needs[:1])[0]

    def _rows_of(self, known: pa.Array) -> pa.Array:
        """Null for an id that has no row."""
        return pc.index_in(known, self.ids().cast(known.type))

    def described(self, known: pa.Array) -> pa.Table:
        """For each known id: its `label`, and then the table's own columns. They are blank where it has no row."""
        table = self.table
        label = sql.name(table.stored(self.spec.label)) if self.spec.label else "null"
        spared = {table.stored(self.needs[0].column), "label" if self.spec.label == "label" else ROW}
        own = [sql.name(column) for column in table.columns if column not in spared]
        rows = table.db.table(f"select {', '.join([f'{label}::text as label', *own])} from {sql.name(table.name)}")
        rows = rows.take(self._rows_of(known))
        if not (self.spec.label and self.spec.where):
            return rows
        # A row that `where` leaves out still has a list, and is named in reasons.
        ids, labels = map(table.all_ids, self.needs)
        return rows.set_column(0, "label", labels.take(pc.index_in(known, ids.cast(known.type))).cast(pa.string()))

    def alike(self, sources: pa.Array, items: pa.Array) -> Csr | None:
        """Each row's nearest items by content, as in `Alike`, over the codes of these ids."""
        return None

    def for_picks(self, items: pa.Array) -> Tables:
        """What the picker needs, with a row for each of these items."""
        tables = self.pick_columns.tables(self._all_needs(self.table), self.table) if self.picks else {}
        return {name: rows.take(self._rows_of(items)) for name, rows in tables.items()}


class MatchedSide(Side):
    """A table with attributes: the source of a neighbours job, whose target is the items."""

    def ingest(self) -> None:
        from nearkin.tasks.neighbours.work import NeighboursWork

        # Each neighbours job names its tables `source` and `target`, so each has a workspace of its own.
        matching, db = matching_job(self.job, self.key), connect(self.options)
        self.work = NeighboursWork(matching, db, self.options, source=self.key, target="items")
        self.pick_columns = self.work.pick_columns
        self.work.ingest()

    def _all_needs(self, table: Table | None) -> list[ColumnSpec]:
        return self.work.needs("source")

    def validate(self) -> None:
        self.work.validate()
        self.table = self.work.tables["source"]
        if self.work.db.rows("from duckdb_tables() where table_name = 'rejected'"):
            self.db.register("set_aside", self.work.db.table("from rejected"))
            self.db.execute(sql.render("ratings/rejected", key=self.key))

    @cached_property
    def _prepared(self) -> Tables:
        return self.work.prepare()

    def alike(self, sources: pa.Array, items: pa.Array) -> Csr:
        from nearkin.tasks.neighbours.ranker import NeighboursRanker

        job, links = self.job, links_for(len(sources))
        wanted = links + job.recommend if self.key == "users" else max(links, job.k * (job.neighbours_of == "items"))
        k = min(MAX_K, len(items), wanted)
        plain = self.work.job.model_copy(update={"k": k, "boost": {}, "at_most": {}})
        # The pairs that are kept take their share of the memory too.
        self.work.job, self.work.options = plain, replace(self.options, memory=self.options.memory // 4)
        ranker = NeighboursRanker(plain, self._prepared, self.work.options)
        target_codes = codes_of(ranker.target_ids, items)

        targets, distances = np.full((len(sources), k), -1, np.int32), np.zeros((len(sources), k), np.int32)
        for partition in self.work.partitions():
            pairs = ranker.nearest(partition, k)
            at = codes_of(partition["source_id"], sources)[numbers(pairs["source_row"])], numbers(pairs["rank"]) - 1
            targets[at] = target_codes[numbers(pairs["target_row"])]
            distances[at] = np.rint(numbers(pairs["distance"]) * BILLION)
        # An item that `items.attributes` set aside is still among the profiles' targets, and has no code.
        found = targets >= 0
        entries = (distances.ravel(), targets.ravel()) if found.all() else (distances[found], targets[found])
        return Csr((*entries, starts_of(found.sum(axis=1)).astype(np.int32)), shape=(len(sources), len(items)))

    def for_picks(self, items: pa.Array) -> Tables:
        tables = super().for_picks(items)
        if self.job.diversity:
            tables["content_rows"] = table({"row": codes_of(items, self._prepared["target"]["target_id"])})
            tables |= {CONTENT_PREFIX + name: rows for name, rows in self._prepared.items()}
        return tables


def links_for(rows: int) -> int:
    """How many of its nearest items each of so many rows votes for."""
    return min(MOST_LINKS, max(FEWEST_LINKS, MOST_PAIRS // max(rows, 1)))


def matching_job(job: RatingsJob, key: str) -> NeighboursJob:
    """The neighbours job that compares the `items` or the `users` with the items."""
    spec, is_items = getattr(job, key), key == "items"
    return NeighboursJob(
        source=_rows(spec),
        target=_rows(job.items) if job.items and not is_items else None,
        attributes=spec.attributes,
        exclude_self=is_items,
        boost=job.boost if is_items else {},
        at_most=job.at_most if is_items else {},
        on_bad_rows=job.on_bad_rows,
        max_bad_share=job.max_bad_share,
    )


def sides_of(job: RatingsJob, db: Connection, options: Options) -> dict[str, Side]:
    specs = {"items": job.items, "users": job.users}
    return {
        key: (MatchedSide if spec.attributes else Side)(job, db, options, key) for key, spec in specs.items() if spec
    }


def _rows(content: Content) -> Rows:
    return Rows(**{key: getattr(content, key) for key in content.model_fields_set - {"attributes"}})
