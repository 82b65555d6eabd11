"""Finds a result's rows by id."""

from collections.abc import Sequence
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.results.once import once

LOOKUPS_IN_THE_FILE = 2
"""As many as one command makes. A caller who makes more is likely to make many."""
BYTES_HELD_PER_BYTE_STORED = 8
"""A high estimate: the file is compressed, and numbers are held as text too."""


def fits_in_memory(db: Connection, options: Options) -> bool:
    """Whether the attached result's tables may be held."""
    [(size,)] = db.rows("select max(block_size * total_blocks) from pragma_database_size()")
    return size * BYTES_HELD_PER_BYTE_STORED < options.memory


class RowLookup:
    """Looks up a query's rows by the first column of `order`. With `may_hold`, later lookups are made in memory."""

    def __init__(self, db: Connection, query: str, order: Sequence[str] = ("id",), *, may_hold: bool = False) -> None:
        self.db, self.query, self.key, self.order, self.may_hold = db, query, order[0], ", ".join(order), may_hold
        self._lookups = count()

    def with_id(self, id: str) -> pa.Table:
        """All the rows that have this id, in order."""
        ids = pa.array([id], pa.string())
        table = self._holding(ids)
        start, stop = (pc.search_sorted(table[self.key], ids, side=side)[0].as_py() for side in ("left", "right"))
        # A slice would keep, and pickle, the whole table.
        return table.take(pa.arange(start, stop))

    def for_each(self, ids: pa.Array | pa.ChunkedArray) -> pa.Table:
        """The one row that each of these ids must have."""
        table = self._holding(ids)
        return table.take(pc.search_sorted(table[self.key], whole(ids)))

    def _holding(self, ids: pa.Array | pa.ChunkedArray) -> pa.Table:
        """Sorted rows, among which are those with these ids."""
        if self.may_hold and next(self._lookups) >= LOOKUPS_IN_THE_FILE:
            return self._held
        wanted = ", ".join(map(sql.literal, ids.to_pylist())) or "null"
        return self.db.table(f"from ({self.query}) where {self.key} in ({wanted}) order by {self.order}")

    @once
    def _held(self) -> pa.Table:
        return self.db.table(f"from ({self.query}) order by {self.order}").combine_chunks()
