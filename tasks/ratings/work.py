"""The steps of a ratings job that run where it was started."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib import import_module

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import Faults
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr, column_counts, lengths, table, to_table
from nearkin.tasks.common.work import Partitioned, ReadRanked, Tables
from nearkin.tasks.ratings.data.content import sides_of
from nearkin.tasks.ratings.data.exclusions import Exclusions
from nearkin.tasks.ratings.data.matrix import codes_of
from nearkin.tasks.ratings.data.reading import RatingsTable
from nearkin.tasks.ratings.fitted import voting_tables
from nearkin.tasks.ratings.model import Model
from nearkin.tasks.ratings.models.content import Alike
from nearkin.tasks.ratings.publishing import model_tables, publish
from nearkin.tasks.ratings.search.searcher import PAIRS_PER_BATCH, SQL_STEPS, Searcher, links_of
from nearkin.tasks.validate.ids import check_ids

# A job of some size has at least this many partitions, so that workers share it evenly.
PARTITIONS = 16
FEWEST_ROWS = 1_000
BYTES_PER_PAIR = 2_000


class RatingsWork:
    def __init__(self, job: RatingsJob, db: Connection, options: Options) -> None:
        self.job, self.db, self.options = job, db, options
        self.sides = sides_of(job, db, options)
        self.exclusions: Exclusions | None = None
        self.fitted: Tables = {}

    def ingest(self) -> None:
        faults = Faults()
        with faults:
            self.reader = RatingsTable(self.job, self.db, self.options.threads)
        for side in self.sides.values():
            with faults:
                side.ingest()
        with faults:
            if self.job.exclude:
                self.exclusions = Exclusions(self.job, self.job.exclude, self.db)
        faults.raise_any()

    def validate(self) -> None:
        faults, more = Faults(), {}
        for key, side in self.sides.items():
            with faults:
                side.validate()
                more[key] = side.ids()
        with faults:
            if self.exclusions:
                self.exclusions.validate()
        with faults, ThreadPoolExecutor(1) as background:
            if self.reader.table.rows > SQL_STEPS and self.options.engine != "sql":
                # The index is certain to run, and Numba can load while this thread waits for Arrow and SciPy.
                background.submit(import_module, "nearkin.tasks.ratings.search.shortlist")
            self.reader.validate()
            self.matrix = self.reader.matrix(more.get("users"), more.get("items"))
            for key in more:
                counts, side = (lengths if key == "users" else column_counts)(self.matrix.ratings), self.sides[key]
                rated = getattr(self.matrix, key).filter(pa.array(counts > 0))
                with faults:
                    check_ids(
                        self.db, rated, self.reader.table.label, side.table.all_ids(side.needs[0]), side.table.label
                    )
        faults.raise_any()
        self.excluded = self.exclusions.coded(self.matrix, self.reader.table.label) if self.exclusions else None

    def workspaces(self) -> list[Connection]:
        return list(dict.fromkeys([self.db, *(side.table.db for side in self.sides.values())]))

    @cached_property
    def allowed(self) -> np.ndarray:
        """The items that may be listed. The ratings of those that `items.where` leaves out still count."""
        if not (self.job.items and self.job.items.where):
            return np.ones(len(self.matrix.items), bool)
        return codes_of(self.matrix.items, self.sides["items"].ids()) >= 0

    @cached_property
    def alike(self) -> Alike:
        found = {key: side.alike(getattr(self.matrix, key), self.matrix.items) for key, side in self.sides.items()}
        return Alike(found.get("items"), found.get("users"))

    @cached_property
    def model(self) -> Model:
        return Model(self.job, self.matrix, self.alike, Searcher(self.options))

    @property
    def _ids(self) -> pa.Array:
        return getattr(self.matrix, self.job.neighbours_of)

    def prepare(self) -> Tables:
        # The matrix holds the same in a fraction of the memory.
        self.db.execute(f"drop {'table' if self.reader.table.held is None else 'view'} if exists ratings")
        prepared = {
            "ids": pa.Table.from_arrays([self._ids], ["id"]),
            "vectors": to_table(self.model.vectors(), "row", "feature", "value"),
        }
        if self.job.neighbours_of == "items" and self.alike.items is not None:
            prepared["alike"] = to_table(self.alike.items, "source", "target", "billionths")
        if self.job.neighbours_of == "items" and not self.allowed.all():
            prepared["allowed"] = table({"allowed": self.allowed})
        return prepared

    def _partitions(self, ids: pa.Array, length: int) -> list[pa.Table]:
        """For lists of this length."""
        pairs = min(PAIRS_PER_BATCH, self.options.memory // BYTES_PER_PAIR)
        even = max(FEWEST_ROWS, -(-len(ids) // PARTITIONS))
        size = self.options.partition_rows or max(1, min(even, pairs // length))
        rows = pa.table({"id": ids, "code": np.arange(len(ids), dtype=np.int32)})
        return [rows.slice(start, size) for start in range(0, len(ids), size)]

    def partition_count(self) -> int:
        return len(list(self.partitions()))

    def partitions(self) -> Iterator[pa.Table]:
        return iter(self._partitions(self._ids, min(self.job.k, len(self._ids))))

    def tables_of(self, model: Model, links: Csr) -> Tables:
        """All that top lists are made from, as `fitted.py` lists it."""
        tables = model_tables(model, self.allowed) | voting_tables(*model.voting(links))
        tables["links"] = to_table(links, "source", "target", "weight")
        if self.excluded is not None:
            tables["excluded"] = self.excluded
        picks = self.sides["items"].for_picks(self.matrix.items) if "items" in self.sides else {}
        return tables | {f"picks.{name}": rows for name, rows in picks.items()}

    def recommending(self, ranked: ReadRanked) -> Partitioned:
        job, users = self.job, self.matrix.users
        self.fitted = self.tables_of(self.model, links_of(ranked("internal.links"), len(self._ids)))
        partitions = self._partitions(users, min(job.pool_for(job.recommend), len(self.matrix.items)))
        return Partitioned(self.fitted, len(partitions), partitions)

    def publish(self, prepared: Tables) -> dict[str, float]:
        described = {key: side.described(getattr(self.matrix, key)) for key, side in self.sides.items()}
        tables = self.fitted or model_tables(self.model, self.allowed)
        return publish(self.db, self.job, tables, described, self.matrix.blanks)
