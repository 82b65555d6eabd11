"""DuckDB connections that download nothing and keep to a run's limits. All SQL runs through `Connection`."""

import logging
import os
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa

from nearkin import sql
from nearkin.tasks.common.options import Options

log = logging.getLogger("nearkin.sql")
Parameters = Sequence[Any] | Mapping[str, Any] | None


@contextmanager
def _reported(query: str) -> Iterator[None]:
    """Logs the query, and attaches it to an error as a note, which a traceback shows and `str(error)` does not."""
    log.debug("%s", query.strip())
    start = time.perf_counter()
    try:
        yield
    except duckdb.Error as error:
        error.add_note(f"The query was:\n{query.strip()}")
        raise
    log.debug("-- %.1f ms", 1000 * (time.perf_counter() - start))


class Connection:
    """A DuckDB connection for one thread. `cursor` gives another thread its own, to the same database."""

    def __init__(self, duck: duckdb.DuckDBPyConnection, scratch: str | None = None) -> None:
        """`scratch` is a folder to remove once the connection is closed or forgotten."""
        self.duck = duck
        """DuckDB's own connection, for what is not a query, such as `create_function`."""
        self._remove_scratch = scratch and weakref.finalize(duck, shutil.rmtree, scratch, ignore_errors=True)

    def execute(self, query: str, parameters: Parameters = None) -> Self:
        """Runs statements whose rows are not needed."""
        self.rows(query, parameters)
        return self

    def rows(self, query: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        with _reported(query):
            return self.duck.execute(query, parameters).fetchall()

    def table(self, query: str, parameters: Parameters = None) -> pa.Table:
        with _reported(query):
            return self.duck.sql(query, params=parameters).to_arrow_table()

    def batches(self, query: str, size: int) -> pa.RecordBatchReader:
        """Streams the rows. The connection is busy until they have been read."""
        with _reported(query):
            return self.duck.sql(query).to_arrow_reader(size)

    def schema(self, query: str) -> pa.Schema:
        """The columns that a query would give."""
        return self.table(f"from ({query}) limit 0").schema

    def types(self, query: str) -> dict[str, str]:
        """The DuckDB type of each column that a query would give."""
        with _reported(query):
            relation = self.duck.sql(query)
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def register(self, name: str, rows: Any) -> Self:
        """Makes Arrow data a view, for this connection alone."""
        self.duck.register(name, rows)
        return self

    def cursor(self) -> "Connection":
        return Connection(self.duck.cursor())

    def close(self) -> None:
        self.duck.close()
        if self._remove_scratch:
            self._remove_scratch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def connect(options: Options | None = None, spill: Path | None = None) -> Connection:
    """DuckDB makes the folder `spill` only if it runs out of memory, and removes it on closing."""
    options = options or Options()
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "threads": options.threads,
        "memory_limit": f"{options.memory // 2}B",
    }
    # DuckDB's spill files are readable by all, so they go inside a folder that only this user can enter.
    private = None if spill else tempfile.mkdtemp(prefix="nearkin-")
    config["temp_directory"] = str(spill or f"{private}/spill")
    return Connection(duckdb.connect(config=config), private).execute("set enable_progress_bar = false")


_idle: dict[tuple[int, int, int], Connection] = {}


@contextmanager
def borrowed(options: Options) -> Iterator[Connection]:
    """An empty database, which is emptied again and kept for the next caller unless the block fails.

    Starting DuckDB would be a quarter of a small call.
    """
    key = os.getpid(), options.threads, options.memory
    db = _idle.pop(key, None) or connect(options)
    with db.cursor() as cursor:
        yield cursor
    db.execute(sql.render("common/reset"))
    _idle.clear()
    _idle[key] = db


def fetch(db: Connection, query: str, tables: Mapping[str, pa.Table]) -> pa.Table:
    """Runs a query over Arrow tables, from any thread."""
    with db.cursor() as cursor:
        for name, table in tables.items():
            cursor.register(name, table)
        return cursor.table(query)
