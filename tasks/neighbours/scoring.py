"""Runs the macros over tables of features."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from nearkin.tasks.common.arrays import taken_rows
from nearkin.tasks.common.database import Connection, connect, fetch
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attribute import Attribute, create_ranking_macros, macro_files


class Scorer:
    def __init__(self, attributes: Sequence[Attribute], options: Options) -> None:
        self.batch_bytes = min(2**22 * min(max(len(attributes), 8), 32), options.memory // (16 * options.threads))
        """Of paired features for one query: enough to make its planning a small part."""
        registers = any(attribute.encoder.stored for attribute in attributes)
        self.db = (_database if registers else _kept_database)(macro_files(attributes), options.memory)
        for attribute in attributes:
            attribute.encoder.register(self.db)

    def fetch(self, query: str, tables: Tables) -> pa.Table:
        return fetch(self.db, query, tables)


def _database(macros: tuple[str, ...], memory: int) -> Connection:
    # Each of our threads runs whole queries, which spares DuckDB's threads their merging.
    db = connect(Options(threads=1, memory=memory))
    create_ranking_macros(db, macros)
    return db


# Starting DuckDB is a third of a small Python call. One that holds only macros can serve the next call too.
_kept_database = lru_cache(maxsize=4)(_database)


def paired(sources: pa.Table, source_rows: np.ndarray, targets: pa.Table, target_rows: np.ndarray) -> pa.Table:
    """Each of these source rows with the target row beside it."""
    own, other = taken_rows(sources, source_rows), taken_rows(targets, target_rows)
    return pa.table(own.columns + other.columns, own.column_names + other.column_names)


def pair_bytes(*sides: pa.Table) -> float:
    return sum(side.nbytes / len(side) for side in sides)


def with_blanks(*sides: pa.Table) -> frozenset[str]:
    """The features that SQL has to test for null."""
    return frozenset(name for side in sides for name in side.column_names if side[name].null_count)


def numbered(table: pa.Table, name: str, start: int = 0) -> pa.Table:
    return table.append_column(name, pa.array(np.arange(start, start + len(table), dtype=np.int32)))
