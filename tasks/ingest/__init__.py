"""Reads a table into DuckDB. No row is dropped and no value changed without a word.

`files` finds the files, `readers` opens them as sheets of raw parts, `conversion` types their columns, and
`loading` stores them.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input, without_secrets
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.alike import spell_alike
from nearkin.tasks.ingest.conversion import Conversion
from nearkin.tasks.ingest.header import NoHeader
from nearkin.tasks.ingest.loading import load
from nearkin.tasks.ingest.names import ROW, mentioned
from nearkin.tasks.ingest.parsing.values import read_values
from nearkin.tasks.ingest.readers.sources import open_sheets
from nearkin.tasks.ingest.readers.typed import as_arrow
from nearkin.tasks.ingest.table import Table
from nearkin.tasks.ingest.transform import transformed

__all__ = ["ROW", "NoHeader", "Table", "as_arrow", "ingest", "read_values", "same_table", "spell_alike"]


def ingest(
    db: Connection,
    name: str,
    spec: Input,
    needs: Sequence[ColumnSpec],
    needs_of: Callable[[list[str], str], Sequence[ColumnSpec]] | None = None,
) -> Table:
    """Stores the whole table as `name`. Faults in its columns and rows wait for `validate`, which lists them all.

    The `needs` help to find the header. `needs_of` then replaces them, given the table's headers and its label.
    """
    sheets = open_sheets(spec, name, [*(need.column for need in needs), *mentioned(spec.sql)])
    label = sheets[0].label if len(sheets) == 1 else PurePosixPath(without_secrets(str(spec.path))).name
    table = Table(db, name, label, spec)
    if spec.sql:
        sheets, table.spec = transformed(table, sheets, spec, needs)
    load(Conversion(table, sheets, table.spec, needs_of(sheets[0].headers, table.label) if needs_of else needs))
    return table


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
