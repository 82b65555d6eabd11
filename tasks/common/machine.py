"""The cores and memory that this process may use. DuckDB's own defaults say so, as it reads a container's limits."""

import os
from functools import cache

_DUCKDB_SHARE = 0.8
"""The part of the memory that DuckDB takes by default."""


@cache
def _duckdb_defaults() -> tuple[int, int]:
    import duckdb  # Here, so that `--help` need not load it.

    with duckdb.connect() as db:
        [found] = db.execute("select current_setting('threads'), current_setting('memory_limit')").fetchall()
    return found[0], parse_size(found[1])


def parse_size(size: str) -> int:
    """The bytes in a size such as "2GB", "2G" or "1.5 GiB", or 0 if it is none."""
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        return int(TypeAdapter(ByteSize).validate_python(size + "B" if size[-1:].upper() in "KMGTI" else size))
    except ValidationError:
        return 0


def cores() -> int:
    allowed, _ = _duckdb_defaults()
    return min(allowed, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else allowed


def default_memory() -> int:
    """Three quarters of the memory, which leaves room for Prefect's server and the system."""
    return int(_duckdb_defaults()[1] / _DUCKDB_SHARE * 0.75)
