"""Runs the macros over tables of features."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import duckdb
import numpy as np
import pyarrow as pa

from nearkin.tasks.common.arrays import nulls, taken_rows, to_numpy, whole
from nearkin.tasks.common.database import Connection, connect, fetch
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.threads import in_parallel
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

    def fetch_batches(
        self, query: str, cuts: Sequence[int], tables: Callable[[int, int], Tables], threads: int
    ) -> pa.Table:
        """Runs a query on the tables for the rows from each cut to the next. Ctrl-C interrupts it."""
        running: set[Connection] = set()

        def run(batch: tuple[int, int]) -> pa.Table:
            with self.db.cursor() as cursor:
                running.add(cursor)
                try:
                    for name, table in tables(*batch).items():
                        cursor.register(name, table)
                    return cursor.table(query)
                finally:
                    running.remove(cursor)

        def interrupt() -> None:
            while running:  # again and again, as a query that has yet to start would miss it
                for cursor in running.copy():
                    with suppress(duckdb.ConnectionException):  # it has closed since
                        cursor.duck.interrupt()
                time.sleep(0.01)

        return pa.concat_tables(in_parallel(run, list(pairwise(cuts)), threads, stop=interrupt))


def batch_cuts(costs: np.ndarray, budget: float, threads: int) -> list[int]:
    """Splits rows into batches of about equal cost, within the budget unless one row exceeds it.

    Every thread gets the same number of them, unless the work is too little to share.
    """
    spent = np.cumsum(costs)
    full = spent[-1] / budget if len(spent) else 0
    if full < 0.02:
        return [0, len(costs)]
    ends = np.linspace(0, spent[-1], math.ceil(full / threads) * threads + 1)[1:-1]
    return np.unique([0, *np.searchsorted(spent, ends, "right"), len(costs)]).tolist()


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


def with_sums(pairs: pa.Table, attributes: Sequence[Attribute], sources: pa.Table, targets: pa.Table) -> pa.Table:
    """Adds the sums of the attributes that have them, for each pair's `source_row` and `target_row`."""
    rows = to_numpy(pairs["source_row"]), to_numpy(pairs["target_row"])
    for attribute in attributes:
        if attribute.summed:
            own, other = whole(sources[attribute.s]), whole(targets[attribute.t])
            xy, xx, yy = attribute.summed.sums(own, rows[0], other, rows[1])
            pairs = pairs.append_column(attribute.xy, pa.array(xy))
            for name, squares, features, some in [(attribute.s, xx, own, rows[0]), (attribute.t, yy, other, rows[1])]:
                blank = nulls(features)[some] if features.null_count else None
                pairs = pairs.append_column(name, pa.array(squares, mask=blank))
    return pairs


def with_blanks(*sides: pa.Table) -> frozenset[str]:
    """The features that SQL has to test for null."""
    return frozenset(name for side in sides for name in side.column_names if side[name].null_count)


def numbered(table: pa.Table, name: str, start: int = 0) -> pa.Table:
    return table.append_column(name, pa.array(np.arange(start, start + len(table), dtype=np.int32)))
