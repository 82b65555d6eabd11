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
from nearkin.tasks.common.sparse import column_counts, lengths, to_table
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ratings.data.content import sides_of
from nearkin.tasks.ratings.data.matrix import codes_of
from nearkin.tasks.ratings.data.reading import Reader
from nearkin.tasks.ratings.model import Model
from nearkin.tasks.ratings.models.blend import Alike
from nearkin.tasks.ratings.publishing import publish
from nearkin.tasks.ratings.search.searcher import PAIRS_PER_BATCH, SQL_STEPS, Searcher
from nearkin.tasks.validate.ids import check_ids

# A job of some size has at least this many partitions, so that workers share it evenly.
PARTITIONS = 16
FEWEST_ROWS = 1_000


class RatingsWork:
    def __init__(self, job: RatingsJob, db: Connection, options: Options) -> None:
        self.job, self.db, self.options = job, db, options
        self.sides = sides_of(job, db, options)

    def ingest(self) -> None:
        faults = Faults()
        with faults:
            self.reader = Reader(self.job, self.db, self.options.threads)
        for side in self.sides.values():
            with faults:
                side.ingest()
        faults.raise_any()

    def validate(self) -> None:
        faults, more = Faults(), {}
        for key, side in self.sides.items():
            with faults:
                side.validate()
                more[key] = side.ids()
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

    def workspaces(self) -> list[Connection]:
        return list(dict.fromkeys([self.db, *(side.table.db for side in self.sides.values())]))

    @cached_property
    def allowed(self) -> np.ndarray:
        """The items that may be recommended. The ratings of those that `items.where` leaves out still count."""
        if not (self.job.items and self.job.items.where):
            return np.ones(len(self.matrix.items), bool)
        return codes_of(self.matrix.items, self.sides["items"].ids()) >= 0

    @cached_property
    def alike(self) -> Alike:
        found = {key: side.alike(getattr(self.matrix, key), self.matrix.items) for key, side in self.sides.items()}
        return Alike(found.get("items"), found.get("users"))

    @cached_property
    def model(self) -> Model:
        return Model(self.job, self.matrix.ratings, self.alike, Searcher(self.options))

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
        return prepared if self.alike.items is None else prepared | {"alike": self.alike.items}

    def _partition_starts(self) -> range:
        count = len(self._ids)
        even = max(FEWEST_ROWS, -(-count // PARTITIONS))
        return range(0, count, self.options.partition_rows or min(even, PAIRS_PER_BATCH // min(self.job.k, count or 1)))

    def partition_count(self) -> int:
        return len(self._partition_starts())

    def partitions(self) -> Iterator[pa.Table]:
        starts = self._partition_starts()
        rows = pa.Table.from_arrays([self._ids, pa.array(np.arange(starts.stop, dtype=np.int32))], ["id", "code"])
        return (rows.slice(start, starts.step) for start in starts)

    def publish(self, prepared: Tables) -> dict[str, float]:
        described = {key: side.described(getattr(self.matrix, key)) for key, side in self.sides.items()}
        return publish(self.db, self.matrix, described, self.model, self.allowed)
