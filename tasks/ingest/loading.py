"""Puts a table's converted parts into DuckDB, and applies its `where`."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import duckdb
import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.ingest.conversion import Conversion
from nearkin.tasks.ingest.names import ROW
from nearkin.tasks.ingest.parsing.dates import parse_date
from nearkin.tasks.ingest.parsing.totals import find_total_rows
from nearkin.tasks.ingest.table import Table


def load(conversion: Conversion) -> None:
    table, spec = conversion.table, conversion.spec
    try:
        if spec.data is not None and not spec.where:
            table.hold(*conversion.tables())
        else:
            _store(conversion)
            while conversion.stale:
                _store(conversion)
    except (duckdb.NotImplementedException, duckdb.ConversionException, duckdb.InvalidInputException) as error:
        raise JobError(f"{table.label} has a column that DuckDB can't hold: {error}. Leave it out.") from None
    conversion.finish()
    if not conversion.sheets[0].typed:
        find_total_rows(table, spec.missing_value)
    if spec.where:
        if not table.faults:
            _refuse_dates_as_text(table, spec.where)
        if ids := next((need for need in chain(*conversion.needs) if need.unique), None):
            table.keep_ids(ids)
        _filter(table, spec.where)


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


def _refuse_dates_as_text(table: Table, where: str) -> None:
    """As text, 31/01/2026 comes after 01/12/2026."""
    for column in (name for name, of in table.columns.items() if of == "VARCHAR"):
        own = rf'"?(?<!\w){re.escape(column)}(?!\w)"?'
        if re.search(rf"{own}\s*(<(?!>)|>|(not\s+)?between\b)|(<|(?<!<)>)=?\s*{own}", where, re.IGNORECASE):
            query = f"select distinct {sql.name(column)} from {sql.name(table.name)} order by all limit 500"
            texts = [text for (text,) in table.db.rows(query) if text]
            # With the year first and every digit written, they are in order, if the condition spells them alike.
            spellings = ("0000-00-00", *re.findall(r"'(0000[/.]?00[/.]?00)", re.sub(r"\d", "0", where)))
            odd = [text for text in texts if not re.sub(r"\d", "0", text).startswith(spellings)]
            odd = [text for text in odd if parse_date(text, "dmy") or parse_date(text, "mdy")]
            if odd and len(odd) * 2 >= len(texts):
                table.faults.append(
                    f"{table.label}: `where` would compare the dates in column {quoted(column)} as text, such as "
                    f"{quoted(odd[0])}, since the job reads it as text or some of its values are no dates.\n"
                    f"Convert it there, as in try_strptime({sql.name(column)}, '%d/%m/%Y')."
                )


def _filter(table: Table, where: str) -> None:
    """A row that could not be read stays unless the condition is false, so that its fault is not hidden."""
    faulty = np.concatenate([np.zeros(0, np.int64), *(finding.rows for finding in table.findings)])
    with table.db.cursor() as cursor:
        cursor.register("faulty", pa.table({ROW: faulty}))
        try:
            # Parsing it as an expression keeps it from being anything more.
            condition = duckdb.SQLExpression(where)
            table.delete(cursor, f"not coalesce(({condition})::boolean, {ROW} in (from faulty))")
        except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
            columns = listed([f"{name} {of}" for name, of in table.columns.items()], 30, quote=False)
            raise JobError(
                *table.faults,
                f"{table.label}: the condition `where: {where}` fails. {str(error).splitlines()[0]}\n"
                f"Write it in DuckDB's SQL, with text in 'single quotes'. The columns are {columns}.",
            ) from None
        kept = cursor.table(f"from faulty semi join {sql.name(table.name)} using ({ROW})")[ROW]
    table.findings = [finding.among(np.isin(finding.rows, kept)) for finding in table.findings]
