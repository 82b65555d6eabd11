"""Reads a table into DuckDB. No row is dropped and no value changed without a word.

`files` finds the files, `readers` opens them as sheets of raw parts, `conversion` types their columns, and
`loading` stores them.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input, without_secrets
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.alike import spell_alike
from nearkin.tasks.ingest.conversion import Conversion
from nearkin.tasks.ingest.header import NoHeader
from nearkin.tasks.ingest.loading import load
from nearkin.tasks.ingest.names import ROW, locate, mentioned, unnamed
from nearkin.tasks.ingest.parsing.values import read_values
from nearkin.tasks.ingest.readers.sources import open_sheets
from nearkin.tasks.ingest.readers.typed import as_arrow
from nearkin.tasks.ingest.sheet import Sheet, folded
from nearkin.tasks.ingest.table import Table
from nearkin.tasks.ingest.totals import find_total_columns
from nearkin.tasks.ingest.transform import transformed

__all__ = ["ROW", "NoHeader", "Table", "as_arrow", "ingest", "ingest_wide", "read_values", "same_table", "spell_alike"]
_GLANCE = 20


def ingest(db: Connection, name: str, spec: Input, needs: Sequence[ColumnSpec]) -> Table:
    """Stores the whole table as `name`. Faults in its columns and rows wait for `validate`, which lists them all."""
    table, sheets = _opened(db, name, spec, [need.column for need in needs], needs)
    load(Conversion(table, sheets, table.spec, needs))
    return table


def ingest_wide(
    db: Connection, name: str, spec: Input, id_column: str | None = None, key: str = "ratings"
) -> tuple[Table, list[ColumnSpec]]:
    """A table with a column of ids, by default `user` or the first, and a column of numbers under each other header.

    Returns it with its needs: the id's, and then one for each header, whose `column` is the header's exact text.
    """
    table, sheets = _opened(db, name, spec, [id_column] if id_column else [], [])
    headers = sheets[0].headers
    first = headers[0].strip()
    named = [header.strip() for header in headers if re.fullmatch(r"user(id)?", folded(header))]
    named += [header.strip() for header in headers[1:2] if not first and folded(header) == "id"]
    id_column = id_column or (first if re.search(r"user|id$", folded(first)) else next(iter(named), None))
    assumed, id_column = bool(first and not id_column), id_column or first or unnamed(0)
    id_place = locate(headers, [id_column], table.label).get(id_column)
    needs = [ColumnSpec(id_column, "id", key, filled=True, unique=True)]
    needs += [
        ColumnSpec(header, "number", key)
        for place, header in enumerate(headers)
        if header.strip() and place != id_place
    ]
    load(Conversion(table, sheets, table.spec, needs))
    for finding in table.findings:
        if finding.column and len(finding.rows) > table.rows / 2:
            finding.problem = "not ratings"
            finding.remedy = (
                f"In a wide table each column but {quoted(id_column)} is an item. "
                f"Remove this one or, if it holds the users, name it as {key}.user."
            )
    find_total_columns(table, needs[1:])
    spare = [place for place, header in enumerate(headers) if not header.strip() and place != id_place]
    for place, values in zip(
        spare, table.read([ColumnSpec(unnamed(place), "any", key) for place in spare]), strict=True
    ):
        # pandas and R write their own row numbers first, under no header.
        counts_rows = place == 0 and pa.types.is_integer(values.type) and (np.diff(to_numpy(values)) > 0).all()
        if values.null_count < len(values) and not counts_rows:
            raise JobError(f"{table.label}: column {place + 1} has values but no header. Name it, or remove it.")
    if assumed and _are_ratings(*table.read(needs[:_GLANCE])):
        raise JobError(
            f"{table.label}: the first column, {quoted(id_column)}, seems to hold ratings and not users.\n"
            f"Put a column of users before it or, if it does hold them, name it as {key}.user."
        )
    return table, needs


def same_table(first: Input, second: Input, first_columns: Sequence[str], second_columns: Sequence[str]) -> bool:
    """True if the two name one sheet or table of one file, although only one of them may say which.

    Each side's columns are those that the job needs of it, by which a workbook's sheet is found.
    """
    if not first.path or (first.path, first.query) != (second.path, second.query):
        return False
    if (first.sheet, first.table) == (second.sheet, second.table):
        return True
    with suppress(JobError):  # Reading the tables reports it, with their other faults.
        sides = (first, first_columns), (second, second_columns)
        return len({tuple(sheet.label for sheet in open_sheets(spec, "", names)) for spec, names in sides}) == 1
    return False


def _are_ratings(ids: pa.Array, *ratings: pa.Array) -> bool:
    """Whether the ids are numbers in no rising order, and no larger than the ratings beside them."""
    numbers = read_values(ids, "number")
    if numbers.null_count > ids.null_count or not ratings:
        return False
    own, others = to_numpy(numbers.drop_null()), to_numpy(pa.concat_arrays(ratings).drop_null())
    return bool(len(others) and (own[1:] <= own[:-1]).any() and own.max() <= others.max())


def _opened(
    db: Connection, name: str, spec: Input, columns: Sequence[str], needs: Sequence[ColumnSpec]
) -> tuple[Table, list[Sheet]]:
    """The table, still empty, and its sheets after any `sql`. The names of the `columns` help to find the header."""
    sheets = open_sheets(spec, name, [*columns, *mentioned(spec.sql)])
    label = sheets[0].label if len(sheets) == 1 else PurePosixPath(without_secrets(str(spec.path))).name
    table = Table(db, name, label, spec)
    if spec.sql:
        sheets, table.spec = transformed(table, sheets, spec, needs)
    return table, sheets
