"""The check step: compares a finished draft with the last result, and runs the job's own queries on it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import duckdb
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import Fault, JobError
from nearkin.schemas.job import Job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.parsing.values import present
from nearkin.tasks.neighbours.attribute import attributes_of
from nearkin.tasks.publish.outputs.tables import RANKED_TABLES, main_list

FEWEST_ROWS = 1_000
"""Smaller tables change by large shares for ordinary reasons, so a default limit leaves them alone."""
_ROWS_SHOWN = 3


class CheckOutcome(NamedTuple):
    name: str
    passed: bool
    message: Fault
    """What the check saw, and what it expected."""


def run_checks(db: Connection, job: Job, *, same_job: bool) -> list[CheckOutcome]:
    """The draft is attached as `result`, and any last result as `previous`. `same_job` says that this job made it."""
    outcomes = [*_churn(db, job), *(_query(db, name, query) for name, query in job.checks.sql.items() if query)]
    return [*_shrink(db, job), *_blank_rise(db, job), *outcomes] if same_job else outcomes


def _outcome(name: str, seen: float, most: float, words: str) -> CheckOutcome:
    message = f"checks.{name}: {words}"
    return CheckOutcome(name, round(seen, 12) <= most, Fault(message, message))


def _rows(db: Connection, database: str, table: str) -> int:
    """The rows of a table, or 0 where the database or the table is not there."""
    try:
        [(count,)] = db.rows(f"select count(*) from {database}.main.{table}")
    except (duckdb.CatalogException, duckdb.BinderException):
        return 0
    return count


def _applies(job: Job, name: str, rows_before: int) -> bool:
    fewest = 1 if name in job.checks.model_fields_set else FEWEST_ROWS
    return getattr(job.checks, name) is not None and rows_before >= fewest


def _shrink(db: Connection, job: Job) -> Iterator[CheckOutcome]:
    table, most = "target" if isinstance(job, NeighboursJob) else "ratings", job.checks.max_shrink or 0
    if _applies(job, "max_shrink", before := _rows(db, "previous", table)):
        now = _rows(db, "result", table)
        share = max(before - now, 0) / before
        words = f"the {table} went from {before:,} rows to {now:,}. {_percent(share)} vanished, and"
        yield _outcome("max_shrink", share, most, f"{words} at most {_percent(most)} may.")


def _blank_rise(db: Connection, job: Job) -> Iterator[CheckOutcome]:
    table, compared = _compared_columns(job)
    if not compared or not _applies(job, "max_blank_rise", _rows(db, "previous", table)):
        return
    before, now = (_blank_shares(db, database, table, compared) for database in ("previous", "result"))
    rises = {column: now[column] - before[column] for column in now if column in before}
    if not rises:
        return
    most, worst = job.checks.max_blank_rise or 0, max(rises, key=rises.__getitem__)
    columns = [
        f"column {quoted(column)} went from {_percent(before[column])} blank to {_percent(now[column])}"
        for column, rise in rises.items()
        if column == worst or rise > most
    ]
    words = f"in the {table}, {listed(columns, quote=False)}. The share may rise by {100 * most:g} points."
    yield _outcome("max_blank_rise", rises[worst], most, words)


def _compared_columns(job: Job) -> tuple[str, dict[str, ColumnSpec]]:
    """The result's table of the rows that are compared by attributes, and those attributes' columns in lower case."""
    if isinstance(job, NeighboursJob):
        table, jobs = "target", [job]
    else:
        sides = [side for side in (job.items, job.users) if side and side.attributes]
        table, jobs = "items", [NeighboursJob.model_construct(source=s, attributes=s.attributes) for s in sides]
    needs = (need for own in jobs for attribute in attributes_of(own) for need in attribute.needs("target"))
    # A column that is named twice is read as its first attribute reads it. Rules come after those.
    return table, {need.column.lower(): need for need in reversed(list(needs))}


def _blank_shares(db: Connection, database: str, table: str, needs: dict[str, ColumnSpec]) -> dict[str, float]:
    """Blank is what an attribute takes as blank, such as NaN, spaces or its `missing_value`, and an empty list."""
    shares, rows = {}, max(_rows(db, database, table), 1)
    for name, of in db.types(f"from {database}.main.{table}").items():
        if need := needs.get(name.lower()):
            column, blanks = sql.name(name), 0
            if of.endswith("]"):
                column, need = f"nullif(len({column}), 0)", replace(need, blanks=())
            for batch in db.batches(f"select {column} from {database}.main.{table}", 2**17):
                blanks += present(batch[0], need.kind, need.blanks).null_count
            shares[name] = blanks / rows
    return shares


def _churn(db: Connection, job: Job) -> Iterator[CheckOutcome]:
    """Checks the lists that people are shown: the recommendations or picks where the job has them."""
    [(table, changes)] = ((ranked.table, ranked.changes) for ranked in RANKED_TABLES if ranked.table == main_list(job))
    if (most := job.checks.max_churn) is not None and _rows(db, "previous", table):
        [(before, left)] = db.rows(sql.render("checks/churn", table=table, changes=changes))
        words = f"{left:,} of the {before:,} pairs in {table} left. That is {_percent(left / before)}, and"
        yield _outcome("max_churn", left / before, most, f"{words} at most {_percent(most)} may.")


def _query(db: Connection, name: str, query: str) -> CheckOutcome:
    where, count, first = f"checks.sql {quoted(name)}", 0, list[dict[str, object]]()
    try:
        with db.cursor() as cursor:
            for batch in cursor.execute("use result").batches(f"select columns(*)::text from ({query}\n)", 100_000):
                first += batch[: _ROWS_SHOWN - len(first)].to_pylist()
                count += len(batch)
    # An error in the middle of the rows arrives through Arrow.
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, pa.ArrowInvalid, OSError) as error:
        remedy = "Write it in DuckDB's SQL, on the result's tables."
        reason = str(error).partition("\n\n")[0]
        raise JobError(Fault(f"{where} fails. {reason}\n{remedy}", f"{where} fails. {remedy}")) from None
    outline = f"{where}: the query gave {count:,} row{'s' * (count != 1)}, and should give none."
    rows = "".join(f"\n  {listed(list(row.values()))}" for row in first)
    return CheckOutcome(name, not count, Fault(outline + rows + "\n  ..." * (count > len(first)), outline))


def _percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"
