"""Reads `items:` and `users:`, and has a neighbours job compare their attributes."""

import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.job.common import MAX_K
from nearkin.schemas.job.inputs import Rows
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.ratings import Content, RatingsJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import ROW, Table, ingest
from nearkin.tasks.ratings.data.matrix import codes_of
from nearkin.tasks.validate import validate

CONTENT_LINKS = 100


class Side:
    """A table of items or users that gives only their ids and labels."""

    def __init__(self, job: RatingsJob, db: Connection, options: Options, key: str) -> None:
        self.job, self.db, self.options, self.key = job, db, options, key
        self.spec: Content = getattr(job, key)
        self.needs = [ColumnSpec(self.spec.id or ROW, "id", f"{key}.id", filled=True, unique=True)]
        if self.spec.label:
            self.needs.append(ColumnSpec(self.spec.label, "any", f"{key}.label"))

    def ingest(self) -> None:
        self.table: Table = ingest(self.db, self.key, self.spec, self.needs)

    def validate(self) -> None:
        validate(self.table, self.needs, self.job)

    def ids(self) -> pa.Array:
        return self.table.read(self.needs[:1])[0]

    def described(self, known: pa.Array) -> pa.Table:
        """For each known id: its `label`, and then the table's own columns. They are blank where it has no row."""
        table = self.table
        label = sql.name(table.stored(self.spec.label)) if self.spec.label else "null"
        spared = {table.stored(self.needs[0].column), "label" if self.spec.label == "label" else ROW}
        own = [sql.name(column) for column in table.columns if column not in spared]
        rows = table.db.table(f"select {', '.join([f'{label}::text as label', *own])} from {sql.name(table.name)}")
        return rows.take(pc.index_in(known, self.ids().cast(known.type)))

    def alike(self, sources: pa.Array, items: pa.Array) -> pa.Table | None:
        """Each row's nearest items by content, as (source, target, rank, distance) over the codes of these ids."""
        return None


class MatchedSide(Side):
    """A table with attributes: the source of a neighbours job, whose target is the items."""

    def ingest(self) -> None:
        from nearkin.tasks.neighbours.work import NeighboursWork

        job, is_items = self.job, self.key == "items"
        self.matching = NeighboursJob(
            source=_rows(self.spec),
            target=_rows(job.items) if job.items and not is_items else None,
            attributes=self.spec.attributes,
            k=max(CONTENT_LINKS, job.k) if is_items else min(MAX_K, CONTENT_LINKS + job.recommend),
            exclude_self=is_items,
            on_bad_rows=job.on_bad_rows,
            max_bad_share=job.max_bad_share,
        )
        # Each neighbours job names its tables `source` and `target`, so each has a workspace of its own.
        self.work = NeighboursWork(self.matching, connect(self.options), self.options, source=self.key, target="items")
        self.work.ingest()

    def validate(self) -> None:
        self.work.validate()
        self.table = self.work.tables["source"]
        if self.work.db.rows("from duckdb_tables() where table_name = 'rejected'"):
            self.db.register("set_aside", self.work.db.table("from rejected"))
            self.db.execute(sql.render("ratings/rejected", key=self.key))

    def alike(self, sources: pa.Array, items: pa.Array) -> pa.Table:
        from nearkin.tasks.neighbours.ranker import NeighboursRanker

        ranker = NeighboursRanker(self.matching, self.work.prepare(), self.options)

        def coded(pairs: pa.Table) -> pa.Table:
            codes = {"source": codes_of(pairs["source_id"], sources), "target": codes_of(pairs["target_id"], items)}
            columns = [*map(pa.array, codes.values()), pairs["rank"], pairs["distance"]]
            # An item that `items.attributes` set aside is still among the profiles' targets.
            return pa.Table.from_arrays(columns, [*codes, "rank", "distance"]).filter(pa.array(codes["target"] >= 0))

        return pa.concat_tables(coded(ranker.rank(partition)["neighbours"]) for partition in self.work.partitions())


def sides_of(job: RatingsJob, db: Connection, options: Options) -> dict[str, Side]:
    specs = {"items": job.items, "users": job.users}
    return {
        key: (MatchedSide if spec.attributes else Side)(job, db, options, key) for key, spec in specs.items() if spec
    }


def _rows(content: Content) -> Rows:
    return Rows(**{key: getattr(content, key) for key in content.model_fields_set - {"attributes"}})
