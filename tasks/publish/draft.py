"""The publish step."""

import glob
import json
import os
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib.metadata import version

import duckdb

from nearkin import sql
from nearkin.schemas.errors import RunError
from nearkin.schemas.job import Job
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.work import Tables, Work
from nearkin.tasks.pipeline.ranking import Ranked
from nearkin.tasks.publish import additions, parquet
from nearkin.tasks.publish.destination import Destination
from nearkin.tasks.publish.previous import LastRun, Previous, checksum
from nearkin.tasks.publish.result_file import FORMAT_VERSION

# Every DuckDB 1.x client opens this.
_STORAGE = "v1.0.0"
_LISTS = [
    {"table": "neighbours", "name": "changes", "owner": "source_id", "member": "target_id"},
    {"table": "picks", "name": "pick_changes", "owner": "source_id", "member": "target_id"},
    {"table": "recommendations", "name": "recommendation_changes", "owner": "user_id", "member": "item_id"},
]


@dataclass
class Run:
    """What becomes a row of `runs`."""

    job: Job
    seconds: dict[str, float]
    fingerprints: dict[str, str] = field(default_factory=dict)
    counts: dict[str, float] = field(default_factory=dict)
    run_id: str = field(default_factory=lambda: os.urandom(16).hex())
    started: float = field(default_factory=time.time)


def publish(
    run: Run,
    db: Connection,
    work: Work,
    prepared: Tables,
    ranked: Ranked,
    to: Destination,
    previous: Previous,
    wait: float,
) -> None:
    with ExitStack() as until_swapped:
        last = until_swapped.enter_context(previous.attached(db, wait))
        start = time.perf_counter()
        if ranked.kept_from and ranked.kept_from != (last and last.run_id):
            raise RunError(f"{to.path} was moved or replaced during the run. Run the job again.")
        theirs = _open_draft(db, to, last, until_swapped)
        try:
            _add_ranked(db, ranked, last)
            run.counts = work.publish(prepared) | _add_rejected(db) | _add_changes(db, ranked, last, theirs)
            run.counts |= {
                name: n for name, n in [("kept_sources", ranked.kept), ("resumed_partitions", ranked.resumed)] if n
            }
            run.fingerprints["lists"] = checksum(db, "result")
            _add_run(db, run, last, time.perf_counter() - start)
        except duckdb.CatalogException as error:
            for entry in theirs:
                if f'"{entry.name.lower()}" already exists' in str(error).lower():
                    raise additions.clash(to.path, entry.name) from None
            raise
        additions.record_ours(db, to.path, theirs)
        if run.job.publish == "parquet":
            parquet.write(db, to)
        # Detaching checkpoints too, but says nothing if that fails.
        db.execute("checkpoint result; detach result")
        if run.job.publish == "parquet":
            parquet.swap(to, run.run_id)
        to.swap()


def _open_draft(
    db: Connection, to: Destination, last: LastRun | None, until_swapped: ExitStack
) -> dict[additions.Entry, int]:
    """Attaches the draft as `result`, with nothing in it but what users added, which it returns."""
    copied = last and additions.has_any(db)
    if copied:
        additions.copy(to.path, to.draft, until_swapped)
    # A draft that is cut short is thrown away, so it needs no log.
    settings = "recovery_mode 'no_wal_writes'" + ("" if copied else f", storage_version '{_STORAGE}'")
    db.execute(f"attach {sql.literal(to.draft)} as result ({settings}); create schema if not exists result.internal")
    # Trying these, and merging half-full row groups, costs more time than the space is worth.
    db.execute("set disabled_compression_methods = 'dictionary,alprd,rle'; set max_vacuum_tasks = 0")
    if not copied:
        return {}
    additions.drop_ours(db)
    return additions.entries(db, "result")


def _add_ranked(db: Connection, ranked: Ranked, last: LastRun | None) -> None:
    tables = last.ranked if last and ranked.kept else ranked.parts.tables(ranked.names[0])
    db.execute(f"create table result.internal.ranked as select [{', '.join(map(sql.literal, tables))}] as tables")
    for table in tables:
        files = [glob.escape(ranked.parts.path(name, table)) for name in ranked.names]
        db.execute(sql.render("publish/ranked", table=table, files=files, kept=ranked.kept))


def _tables(db: Connection, database: str) -> set[str]:
    query = f"select table_name from duckdb_tables() where database_name = '{database}' and schema_name = 'main'"
    return {name for (name,) in db.rows(query)}


def _add_rejected(db: Connection) -> dict[str, float]:
    if "rejected" not in _tables(db, "memory"):
        return {}
    [(count,)] = db.rows("create table result.rejected as from memory.rejected")
    return {"rejected": count}


def _add_changes(
    db: Connection, ranked: Ranked, last: LastRun | None, theirs: Iterable[additions.Entry]
) -> dict[str, float]:
    added = {entry.name for entry in theirs if entry.schema == "main"}
    before, now = _tables(db, "previous") - added, _tables(db, "result") - added
    for lists in _LISTS:
        if lists["table"] in now:
            comparable = lists["table"] in before
            db.execute(sql.render("publish/changes", **lists, comparable=comparable, kept=ranked.kept))
    if not last:
        return {}
    return {"entered": 0, "left": 0} | dict(db.rows("select change, count(*) from result.changes group by all"))


def _add_run(db: Connection, run: Run, last: LastRun | None, publishing: float) -> None:
    seconds = {step: round(time, 3) for step, time in (run.seconds | {"publish": publishing}).items()}
    query = sql.render(
        "publish/runs",
        history=bool(last),
        run_id=run.run_id,
        started=run.started,
        finished=time.time(),
        job=run.job.model_dump_json(),
        fingerprints=json.dumps(run.fingerprints),
        counts=json.dumps(run.counts),
        seconds=json.dumps(seconds),
        version=version("nearkin"),
        format_version=FORMAT_VERSION,
    )
    db.execute(query)
