"""Writes the draft of a result, checks it, and puts it in the result's place."""

import glob
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

import duckdb

from nearkin import sql
from nearkin.schemas.errors import Fault, JobError, RunError
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish import additions, parquet
from nearkin.tasks.publish.changes import add_changes
from nearkin.tasks.publish.checks import run_checks
from nearkin.tasks.publish.contents import Entries, checksum, signed
from nearkin.tasks.publish.destination import Destination
from nearkin.tasks.publish.outputs import check_outputs
from nearkin.tasks.publish.previous import LastRun
from nearkin.tasks.publish.record import RunRecord

# Every DuckDB 1.x client opens this.
_STORAGE = "v1.0.0"
_ROW_GROUP = 32_768
"""Rows, about a quarter of DuckDB's default, so that its threads share the writing of a table of 100,000."""


class Kept(NamedTuple):
    """The lists that stand from an earlier result: those of every source that is not in `resume.stale`."""

    run_id: str
    sources: int


class Draft:
    """The draft is attached as `result`. The result that it will replace, if `last`, is attached as `previous`."""

    def __init__(
        self, db: Connection, to: Destination, record: RunRecord, last: LastRun | None, until_swapped: ExitStack
    ) -> None:
        self._db, self._to, self._record, self._last = db, to, record, last
        copied = last and additions.has_any(db)
        if copied:
            additions.copy(to.path, to.draft, until_swapped)
        # A draft that is cut short is thrown away, so it needs no log.
        settings = f"recovery_mode 'no_wal_writes', row_group_size {_ROW_GROUP}"
        settings += "" if copied else f", storage_version '{_STORAGE}'"
        db.execute(f"attach {sql.literal(to.draft)} as result ({settings})")
        db.execute("create schema if not exists result.internal")
        # Trying these, and merging half-full row groups, costs more time than the space is worth.
        db.execute("set disabled_compression_methods = 'dictionary,alprd,rle'; set max_vacuum_tasks = 0")
        self._theirs: Entries = additions.drop_ours(db) if copied else {}

    def write(
        self, files: dict[str, list[str]], kept: Kept | None, add_rest: Callable[[], dict[str, float]], resumed: int
    ) -> None:
        """`files` has each ranked table's Parquet files. `add_rest` adds the job's other tables and gives counts."""
        db, last = self._db, self._last
        if kept and kept.run_id != (last and last.run_id):
            raise RunError(f"{self._to.path} was moved or replaced during the run. Run the job again.")
        kept_sources = kept.sources if kept else 0
        try:
            self._add_ranked(files, kept=bool(kept_sources))
            counts = add_rest() | self._add_rejected()
            changes = add_changes(db, self._theirs, kept=bool(kept_sources))
        except duckdb.CatalogException as error:
            # Only the error's text says which name was taken.
            for entry in self._theirs:
                if f'"{entry.name.lower()}" already exists' in str(error).lower():
                    raise additions.clash(self._to.path, entry.name) from None
            raise
        reused = {name: n for name, n in [("kept_sources", kept_sources), ("resumed_partitions", resumed)] if n}
        self._record.counts = counts | (changes if last else {}) | reused
        self._record.write(db, history=bool(last))
        ours = additions.record_ours(db, self._to.path, self._theirs)
        self._record.fingerprints["contents"] = checksum(db, "result", signed(db, ours))

    def _add_ranked(self, files: dict[str, list[str]], *, kept: bool) -> None:
        tables = self._last.ranked if self._last and kept else list(files)
        names = ", ".join(map(sql.literal, tables))
        self._db.execute(f"create table result.internal.ranked as select [{names}] as tables")
        for table in tables:
            paths = list(map(glob.escape, files.get(table, [])))
            self._db.execute(sql.render("publish/ranked", table=table, files=paths, kept=kept))

    def _add_rejected(self) -> dict[str, float]:
        if self._record.job.on_bad_rows != "quarantine":
            return {}
        self._db.execute(sql.render("publish/rejected"))
        [(count,)] = self._db.rows("create table result.rejected as from memory.rejected")
        return {"rejected": count}

    def check(self, *, accept: bool) -> None:
        job = self._record.job
        check_outputs(self._db, job)
        # A link such as latest.csv leads to another file each night, and the job is the same.
        last, keys = self._last, self._record.fingerprints["keys"]
        same_job = bool(last and (last.fingerprints.get("keys") == keys or last.ranked_as(job)))
        self._record.checks = run_checks(self._db, job, same_job=same_job)
        if (failed := [check.message for check in self._record.checks if not check.passed]) and not accept:
            outcome = f"{self._to.path} is as it was" if self._last else "No result was written"
            ending = f"{outcome}, and nothing was delivered. To publish all the same, run again with --accept."
            raise JobError(*failed, Fault(ending, ending))

    def publish(self) -> None:
        self._record.write(self._db, history=bool(self._last))
        as_parquet = self._record.job.publish == "parquet"
        if as_parquet:
            parquet.write(self._db, self._to)
        # Detaching checkpoints too, but says nothing if that fails.
        self._db.execute("checkpoint result; detach result")
        if as_parquet:
            parquet.swap(self._to, self._record.run_id)
        self._to.swap()
