"""Lets threads read one result at the same time. A DuckDB cursor serves one caller, so each thread gets its own."""

import threading

import duckdb

from nearkin.tasks.common.database import Connection


class SharedConnection(Connection):
    """A connection that any thread may use. `setup` is run on each thread's cursor."""

    def __init__(self, db: Connection, setup: str = "") -> None:
        self._root, self._setup, self._local = db, setup, threading.local()

    @property
    def duck(self) -> duckdb.DuckDBPyConnection:  # type: ignore[override]
        if not hasattr(self._local, "cursor"):
            self._local.cursor = self.cursor().execute(f"set enable_progress_bar = false; {self._setup}")
        return self._local.cursor.duck

    def cursor(self) -> Connection:
        return self._root.cursor()

    def close(self) -> None:
        self._root.close()
