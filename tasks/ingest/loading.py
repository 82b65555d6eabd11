"""Puts a table's converted parts into DuckDB, and applies its `where`."""

from collections.abc import Iterator
from itertools import chain, islice

import duckdb
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.tasks.ingest.conversion import Conversion
from nearkin.tasks.ingest.sheet import ReadAgain
from nearkin.tasks.ingest.totals import find_total_rows
from nearkin.tasks.ingest.where import apply_where, refuse_dates_as_text


def load(conversion: Conversion) -> None:
    table, spec = conversion.table, conversion.spec
    try:
        if spec.data is not None and not spec.where:
            table.hold(*conversion.tables())
        else:
            conversion.stale = True
            while conversion.stale:
                try:
                    _store(conversion)
                except ReadAgain:
                    conversion.forget()
    except (duckdb.NotImplementedException, duckdb.ConversionException, duckdb.InvalidInputException) as error:
        raise JobError(f"{table.label} has a column that DuckDB can't hold: {error}. Leave it out.") from None
    conversion.finish()
    if not conversion.sheets[0].typed:
        find_total_rows(table, spec.missing_value)
    if spec.where:
        if not table.faults:
            refuse_dates_as_text(table, spec.where)
        if names := [need for need in conversion.asked if need.unique or need.key.endswith(".label")]:
            table.keep_ids(names)
        apply_where(table, spec)


def _store(conversion: Conversion) -> None:
    [(threads,)] = conversion.table.db.rows("select current_setting('threads')")
    tables = conversion.tables(threads)
    first, *second = islice(tables, 2)
    failures: list[BaseException] = []

    def batches() -> Iterator[pa.RecordBatch]:
        # DuckDB would hand an error back as mere text.
        try:
            for table in chain([first], second, tables):
                yield from (table if table.schema == first.schema else table.cast(first.schema)).to_batches()
        except BaseException as failure:
            failures.append(failure)

    with conversion.table.db.cursor() as cursor:
        stream = pa.RecordBatchReader.from_batches(first.schema, batches()) if second else None
        cursor.register("parts", stream.__arrow_c_stream__() if stream else first)
        cursor.rows(f"create or replace table {sql.name(conversion.table.name)} as from parts")
    if failures:
        raise failures[0]
