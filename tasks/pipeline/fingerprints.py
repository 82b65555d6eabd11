"""Digests that tell whether anything a result depends on has changed."""

import hashlib
import io
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
from xxhash import xxh3_128

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import Job
from nearkin.schemas.job.inputs import Input
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.paths import is_database
from nearkin.tasks.ingest.files import File, find_files
from nearkin.tasks.pipeline.store import write_parquet


class _Digest(io.BufferedIOBase):
    """A file that keeps only the digest of what is written to it."""

    def __init__(self) -> None:
        self.state = xxh3_128()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.state.update(data)
        return len(data)


def of_text(*texts: str | None) -> str:
    return xxh3_128(repr(texts).encode()).hexdigest()


def of_tables(tables: Iterable[pa.Table]) -> str:
    digest = _Digest()
    for table in tables:
        # Arrow's buffers hold arbitrary bytes under each null. Parquet holds the values alone.
        write_parquet(table.combine_chunks(), digest)
    return digest.state.hexdigest()


def files_of(spec: Input) -> list[File]:
    """Empty if they cannot be found, which is reported later with the job's other faults."""
    try:
        return find_files(spec) if spec.path else []
    except JobError:
        return []


def _of_file(file: File) -> str | None:
    """None for a DuckDB file, whose bytes say little: it has a log beside it, and its views may read other files."""
    with file.open(raw=True) as content:
        start = content.read(12)
        if is_database(start):
            return None
        return hashlib.file_digest(content, lambda: xxh3_128(start)).hexdigest()  # type: ignore[call-overload]


@cache
def of_code() -> str:
    """Stands for nearkin's version, and also tells apart two commits that carry the same number."""
    root = Path(sql.__file__).parent.parent
    paths = (path for name in ("schemas", "sql", "tasks") for path in sorted((root / name).rglob("*")))
    return of_text(*(path.read_text("utf-8") for path in paths if path.suffix in (".py", ".sql")))


def of_job(job: Job) -> dict[str, str]:
    """Of nearkin, the job, and the bytes of each input that is a plain file."""
    found = {"nearkin": of_code(), "job": of_text(job.model_dump_json())}
    for key, spec in job.inputs().items():
        digests = [_of_file(file) for file in files_of(spec)]
        if digests and all(digests):
            found[key] = of_text(*digests)
    return found


def files_tell_all(job: Job, fingerprints: dict[str, str]) -> bool:
    """Not so where an input is no plain file, or has a condition, which may hold `current_date`."""
    return all(key in fingerprints and not spec.where for key, spec in job.inputs().items())


def of_rows(workspaces: Iterable[Connection]) -> str:
    tables = [(db, name) for db in workspaces for (name,) in sorted(db.rows("show tables"))]
    return of_tables(pa.table(batch) for table in tables for batch in _batches(*table))


def _batches(db: Connection, name: str) -> pa.RecordBatchReader:
    types = db.types(f"from {sql.name(name)}")
    # Arrow cannot write these types to Parquet.
    columns = (
        f"{column}::text as {column}" if re.search("INTERVAL|UNION", kind) else column
        for column, kind in zip(map(sql.name, types), types.values(), strict=True)
    )
    return db.batches(f"select {', '.join(columns)} from {sql.name(name)}", 65_536)
