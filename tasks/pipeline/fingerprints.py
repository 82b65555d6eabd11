"""Digests that tell whether anything a result depends on has changed."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pyarrow as pa
from xxhash import xxh3_128

from nearkin import sql
from nearkin.schemas.job import Job
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ingest.files import File
from nearkin.tasks.neighbours.attributes.meaning.files import model_versions
from nearkin.tasks.pipeline.store import DigestingFile, write_parquet
from nearkin.tasks.publish.destination import local_files
from nearkin.tasks.publish.record import ranking_keys


def of_text(*texts: str | None) -> str:
    return xxh3_128(repr(texts).encode()).hexdigest()


def of_tables(tables: Iterable[pa.Table]) -> str:
    digest = DigestingFile()
    for table in tables:
        # Arrow's buffers hold arbitrary bytes under each null. Parquet holds the values alone.
        write_parquet(table.combine_chunks(), digest)
    return digest.hexdigest()


@cache
def of_code() -> str:
    """The digest of nearkin's own code. Unlike its version, this tells apart two commits that carry the same number."""
    root = Path(sql.__file__).parent.parent
    paths = (path for name in ("schemas", "sql", "tasks") for path in sorted((root / name).rglob("*")))
    return of_text(*(path.read_text("utf-8") for path in paths if path.suffix in (".py", ".sql")))


def of_job(job: Job) -> dict[str, str]:
    """The digests of nearkin, and of the job with any sentence models that it names."""
    compared = [job] if isinstance(job, NeighboursJob) else [side for side in (job.items, job.users) if side]
    models = [version for side in compared for version in model_versions(side.attributes or {})]
    keys = of_text(ranking_keys(job, links=True))
    return {"nearkin": of_code(), "job": of_text(job.model_dump_json(), *models), "keys": keys}


def of_basis(job: Job, shared: Tables) -> str:
    """The digest of all that a partition's lists depend on, other than its own rows."""
    return of_text(of_code(), ranking_keys(job), *shared, of_tables(shared.values()))


def _plain_files(spec: Input) -> list[File]:
    """An input's files, if their bytes settle its rows.

    A database has a log beside it, and its views may read other files. A remote file may differ from one download to
    the next with no sign of it.
    """
    files = local_files(spec)
    return [] if any(file.is_database for file in files) else files


def of_files(job: Job) -> dict[str, str]:
    """A digest for each input that is plain local files. Names count, as a folder's name can be a column."""
    inputs = {key: _plain_files(spec) for key, spec in job.inputs().items()}
    return {key: of_text(*(file.label + _of_file(file) for file in files)) for key, files in inputs.items() if files}


def _of_file(file: File) -> str:
    with file.open(raw=True) as content:
        return hashlib.file_digest(content, xxh3_128).hexdigest()  # type: ignore[call-overload]


def stamps(job: Job) -> list[tuple[int, ...]]:
    """Numbers that change if a local input is written or replaced, even if it is then put back."""
    stats = (Path(file.location).stat() for spec in job.inputs().values() for file in local_files(spec))
    return [(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]


def files_tell_all(job: Job, fingerprints: dict[str, str]) -> bool:
    """True if every input is plain local files, with no SQL of its own, which could hold `current_date`."""
    return all(key in fingerprints and not (spec.where or spec.sql) for key, spec in job.inputs().items())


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
