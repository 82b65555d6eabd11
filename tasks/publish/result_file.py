"""Finds and opens a result file."""

import json
import os
import re
from pathlib import Path

import duckdb

from nearkin import sql
from nearkin.schemas.errors import JobError, RunError
from nearkin.schemas.job import Job, parse_job
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.common.options import Options

FORMAT_VERSION = 2


class Held(RunError):
    """Another client has the result open for writing."""


def result_path(job: Job, job_file: Path, out: Path | None = None) -> Path:
    """Where a job's result goes: `out`, else the job's own `out`, else beside the job file."""
    return out or (job_file.parent / job.out if job.out else job_file.with_suffix(".duckdb"))


def attach(db: Connection, path: Path, name: str) -> None:
    """Attaches a result read-only, if nearkin wrote it in a format that this release knows."""
    foreign = JobError(f"{path} is not a result that nearkin wrote.")
    try:
        db.execute(f"attach {sql.literal(path.resolve())} as {name} (type duckdb, read_only)")
    except duckdb.Error as error:
        # DuckDB has no error type for a lock: a file that is no database raises the same.
        if "Unique file handle conflict" in str(error):
            raise Held(f"{path} is open for writing in this process (PID {os.getpid()}).") from None
        if "Could not set lock" in str(error):
            holder = re.search(r"held in (.*?\(PID \d+\))", str(error))
            raise Held(f"{path} is open for writing in {holder[1] if holder else 'another process'}.") from None
        raise (foreign if os.access(path, os.R_OK) else JobError(f"{path}: you may not read this file.")) from None
    try:
        db.rows(f"select kind, schema, name from {name}.internal.published limit 0")
        db.rows(f"select run, run_id, job, fingerprints, counts from {name}.runs limit 0")
        [(version,)] = db.rows(f"select max(format_version) from {name}.runs")
    except duckdb.Error:
        version = None
    if version is None or version > FORMAT_VERSION:
        db.execute(f"detach {name}")
        if version is None:
            raise foreign
        raise JobError(
            f"{path} has format version {version}, and this nearkin knows {FORMAT_VERSION}. Upgrade nearkin."
        )


def open_result(path: Path, options: Options | None = None) -> tuple[Connection, Job]:
    """A new connection with the result attached read-only as `result`, and the job that made it."""
    if not path.is_file():
        raise JobError(f"{path}: there is no such result. `nearkin run JOB` makes one.")
    db = connect(options)
    attach(db, path, "result")
    [(job,)] = db.rows("select job from result.runs order by run desc limit 1")
    return db, parse_job(json.loads(job), name=path.name)
