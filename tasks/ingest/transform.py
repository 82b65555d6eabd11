"""Applies an input's `sql`: one DuckDB query over the table, in a database of its own that can reach nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import Fault, JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.queries import one_select
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import connect
from nearkin.tasks.ingest.conversion import Conversion
from nearkin.tasks.ingest.loading import load
from nearkin.tasks.ingest.names import ROW, locate
from nearkin.tasks.ingest.readers.typed import PART_ROWS, parts_of
from nearkin.tasks.ingest.sheet import Part, Sheet
from nearkin.tasks.ingest.table import Table


def transformed(
    table: Table, sheets: list[Sheet], spec: Input, needs: Sequence[ColumnSpec]
) -> tuple[list[Sheet], Input]:
    """The query's rows as the one sheet of `table`, and the keys that are still to be applied to them."""
    raw = _load_raw(table, sheets, spec, needs)
    raw.db.register("faulty_rows", raw.faulty_rows())
    raw.db.execute(sql.render("databases/sandbox", table=raw.name, row=ROW, any_faulty=bool(raw.findings)))
    with _reported(raw):
        query = one_select(str(spec.sql))
        headers = raw.db.duck.sql(query).columns
    table.label, table.guessed = f"{raw.label} after `sql`", raw.guessed
    table.raw = raw if raw.findings else None

    def parts() -> Iterator[Part]:
        with _reported(raw):
            yield from parts_of(raw.db.batches(query, PART_ROWS))

    # A placeholder such as 0 has been made blank, and a 0 that the query works out is a value.
    rest = spec.model_copy(update={"sql": None, "data": None, "missing_value": []})
    return [Sheet(table.label, headers, parts, typed=True, point=raw.point)], rest


def _load_raw(table: Table, sheets: list[Sheet], spec: Input, needs: Sequence[ColumnSpec]) -> Table:
    """The query may give a name a new meaning, so no column is held to the job's types. Text keeps its spelling."""
    db = connect()
    [(memory, threads)] = table.db.rows("select current_setting('memory_limit'), current_setting('threads')")
    db.execute(f"set memory_limit = {sql.literal(memory)}; set threads = {threads}")
    raw = Table(db, "raw", table.label)
    headers = sheets[0].headers
    places = locate(headers, [need.column for need in needs if need.kind in ("id", "text", "list")], table.label)
    texts = [ColumnSpec(headers[place].strip(), "text", "sql") for place in places.values()]
    load(Conversion(raw, sheets, spec.model_copy(update={"where": None, "data": None}), texts))
    if raw.faults:
        raise JobError(*raw.faults)
    return raw


@contextmanager
def _reported(raw: Table) -> Iterator[None]:
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    # An error in the middle of the rows arrives through Arrow.
    except (duckdb.Error, pa.ArrowInvalid, OSError) as error:
        failed = f"{raw.label}: the query in `sql` fails."
        reason = str(error).partition("\n\n")[0]
        advice = f"It reads only the table `input`, in DuckDB's SQL. The columns are {raw.listed_columns()}."
        raise JobError(Fault(f"{failed} {reason}\n{advice}", failed)) from None
