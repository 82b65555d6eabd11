"""DuckDB connections that download nothing and keep to a run's limits."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import duckdb
import pyarrow as pa

from nearkin.tasks.common.options import Options

Connection = duckdb.DuckDBPyConnection


def connect(options: Options | None = None, path: Path | None = None, spill: Path | None = None) -> Connection:
    """DuckDB makes the folder `spill` only if it runs out of memory, and removes it on closing."""
    options = options or Options()
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "threads": options.threads,
        "memory_limit": f"{options.memory // 2}B",
    }
    if not path:
        config["temp_directory"] = str(spill or Path(tempfile.gettempdir(), f"nearkin-{os.urandom(8).hex()}"))
    db = duckdb.connect(path or ":memory:", config=config)
    db.execute("set enable_progress_bar = false")
    return db


def fetch(db: Connection, query: str, tables: Mapping[str, pa.Table]) -> pa.Table:
    """Runs a query over Arrow tables, from any thread."""
    with db.cursor() as cursor:
        for name, table in tables.items():
            cursor.register(name, table)
        return cursor.sql(query).to_arrow_table()
