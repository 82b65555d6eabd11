"""Applies a table's `where`."""

import re
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.names import ROW, mentioned, syntax_nodes
from nearkin.tasks.ingest.parsing.dates import parse_date
from nearkin.tasks.ingest.parsing.formats import surveyed
from nearkin.tasks.ingest.table import Table

_FAILURES = duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError


def apply_where(table: Table, spec: Input) -> None:
    """A row that could not be read stays unless the condition is false, so that its fault is not hidden."""
    where = str(spec.where)
    with table.db.cursor() as cursor:
        cursor.execute("set session timezone = 'UTC'").register("faulty", table.faulty_rows())
        try:
            # Parsing it as an expression keeps it from being anything more.
            condition = str(duckdb.SQLExpression(where))
            try:
                _delete(table, cursor, condition, {})
            except (duckdb.BinderException, duckdb.ConversionException):
                _delete(table, cursor, condition, _typed_texts(table, spec))
        except _FAILURES as error:
            raise JobError(
                *table.faults,
                f"{table.label}: the condition `where: {where}` fails. {str(error).splitlines()[0]}\n"
                f"Write it in DuckDB's SQL, with text in 'single quotes'. The columns are {table.listed_columns()}.",
            ) from None
        kept = cursor.table(f"from faulty semi join {sql.name(table.name)} using ({ROW})")[ROW]
    table.findings = [finding.among(np.isin(finding.rows, kept)) for finding in table.findings]


def _delete(table: Table, cursor: Connection, condition: str, typed: dict[str, pa.Array]) -> None:
    """Deletes the rows that fail the condition, which sees the `typed` columns in place of the stored ones."""
    fails = f"not coalesce(({condition})::boolean, {ROW} in (from faulty))"
    if typed:
        cursor.register("typed", pa.table({ROW: np.arange(1, table.rows + 1), **typed}))
        fails = sql.render("ingest/fails_as_typed", table=table.name, typed=list(typed), row=ROW, fails=fails)
    table.delete(cursor, fails)


def _typed_texts(table: Table, spec: Input) -> dict[str, pa.Array]:
    """The text columns, such as an id, that hold only numbers or dates and that the condition does not use as text."""
    named, typed = {name.lower() for name in used_as_values(spec.where)}, {}
    for column in (name for name, of in table.columns.items() if of == "VARCHAR" and name.lower() in named):
        [texts] = table.read([ColumnSpec(column, "text", "where")])
        for kind in ("number", "date"):
            survey = surveyed(texts.unique(), kind, spec, table.point)
            if not survey.ambiguity and not survey.misses[survey.format]:
                typed[column] = survey.read(texts)[1]
                break
    return typed


def used_as_values(where: str | None) -> set[str]:
    """The condition's columns, but for those that stand beside a text constant, as in `id like '7%'`."""
    operations = map(_operands, syntax_nodes(where) if where else ())
    return set(mentioned(where)).difference(*(columns for columns, texts in operations if texts))


def _operands(node: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The columns and the text constants among an operation's operands."""
    operands = [o for value in node.values() for o in (value if isinstance(value, list) else [value])]
    operands = [operand.get("expression", operand) for operand in operands if isinstance(operand, dict)]
    columns = [operand["column_names"][-1] for operand in operands if operand.get("class") == "COLUMN_REF"]
    constants = [operand["literal"] for operand in operands if operand.get("class") == "CONSTANT"]
    return columns, [constant["text"] for constant in constants if constant["kind"] == "STRING"]


def refuse_dates_as_text(table: Table, where: str) -> None:
    """As text, 31/01/2026 comes after 01/12/2026."""
    ordered = [_operands(node) for node in syntax_nodes(where) if re.search("THAN|BETWEEN", str(node.get("type")))]
    for column in (name for name, of in table.columns.items() if of == "VARCHAR"):
        beside = [constants for columns, constants in ordered if column.lower() in map(str.lower, columns)]
        if not beside:
            continue
        query = f"select distinct {sql.name(column)} from {sql.name(table.name)} order by all limit 500"
        texts = [text for (text,) in table.db.rows(query) if text]
        # With the year first and every digit written, they are in order, if the condition spells them alike.
        shapes = " ".join(re.sub(r"\d", "0", constant) for constants in beside for constant in constants)
        spellings = ("0000-00", *re.findall(r"(?<!\S)0000[/.]?00[/.]?00", shapes))
        odd = [text for text in texts if not re.sub(r"\d", "0", text).startswith(spellings)]
        odd = [text for text in odd if parse_date(text, "dmy") or parse_date(text, "mdy")]
        if odd and len(odd) * 2 >= len(texts):
            table.faults.append(
                f"{table.label}: `where` would compare the dates in column {quoted(column)} as text, such as "
                f"{quoted(odd[0])}, since the job reads it as text or some of its values are no dates.\n"
                f"Convert it there, as in try_strptime({sql.name(column)}, '%d/%m/%Y')."
            )
