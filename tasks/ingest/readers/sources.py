"""Opens a table's files with the reader for their type."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.delivery import is_postgres
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import listed
from nearkin.tasks.common.paths import is_database
from nearkin.tasks.ingest.cells import is_number, plain, spelled
from nearkin.tasks.ingest.files import find_files
from nearkin.tasks.ingest.parsing.numbers import whole_numbers
from nearkin.tasks.ingest.readers.arrow_types import common_type
from nearkin.tasks.ingest.readers.delimited import read_delimited
from nearkin.tasks.ingest.readers.postgres import read_postgres
from nearkin.tasks.ingest.readers.records import read_records
from nearkin.tasks.ingest.readers.sqlite import read_sqlite
from nearkin.tasks.ingest.readers.typed import read_arrow, read_database, read_object, read_parquet
from nearkin.tasks.ingest.sheet import MAX_COLUMNS, Part, Sheet, folded
from nearkin.tasks.ingest.storage import File

_WITHOUT = {
    "sheet": "is not a workbook, so it has no sheets",
    "table": "is not a database, so it has no tables",
    "query": "is not a database, so it runs no query. `sql` runs one over any table",
    "header": "names its own columns",
}


def open_sheets(spec: Input, name: str, columns: Collection[str]) -> list[Sheet]:
    """A sheet for each file, all with the same columns. The names of the needed `columns` help to find the header."""
    if spec.data is not None:
        _allow_only("", spec, name)
        sheets = [read_object(spec.data, name)]
    elif spec.path is None:
        raise JobError(f"{name} names no table. Give it a `path`.")
    elif is_postgres(spec.path):
        _allow_only("table query", spec, "A PostgreSQL database")
        sheets = [read_postgres(spec)]
    else:
        sheets = [_open(file, spec, set(map(folded, columns))) for file in find_files(spec)]
    first = sheets[0]
    if not first.headers:
        raise JobError(f"{first.label} is empty. It needs a header and at least one row.")
    if len(first.headers) > MAX_COLUMNS:
        raise JobError(
            f"{first.label} has {len(first.headers):,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep an embedding in one list column, and ratings in a long table with a row for each."
        )
    return sheets if len(sheets) == 1 else _with_one_type([_in_order_of(first, sheet) for sheet in sheets])


def _open(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    start = file.start()
    suffixes = {suffix.lower() for suffix in PurePosixPath(file.label).suffixes[-2:]}
    if start.startswith(b"PAR1") or (start and file.label.lower().endswith(".parquet")):
        reader, keys = read_parquet, ""
    elif start.startswith(b"ARROW1"):
        reader, keys = read_arrow, ""
    elif is_database(start):
        reader, keys = read_database, "table query"
    elif start.startswith(b"SQLite format 3"):
        reader, keys = read_sqlite, "table query"
    elif start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from nearkin.tasks.ingest.readers.workbook import read_workbook

        reader, keys = read_workbook, "sheet header"
    elif suffixes & {".jsonl", ".ndjson", ".json"} or start.startswith(b'{"'):
        reader, keys = read_records, ""
    else:
        reader, keys = read_delimited, "header"
    _allow_only(keys, spec, file.label)
    return _with_partitions(reader(file, spec, wanted), file.partitions)


def _allow_only(keys: str, spec: Input, label: str) -> None:
    """Refuses the other keys that belong to one kind of input."""
    for key, reason in _WITHOUT.items():
        if getattr(spec, key) is not None and key not in keys.split():
            raise JobError(f"{label} {reason}. Remove `{key}` from the job.")


def _with_partitions(sheet: Sheet, partitions: dict[str, str | None]) -> Sheet:
    """The sheet, with a column for each folder such as country=de that the file itself has none for."""
    added = {key: pa.array([value], pa.string()) for key, value in partitions.items() if key not in sheet.headers}
    values = [_typed(text) if sheet.typed else text for text in added.values()]

    def widened(part: Part) -> Part:
        part = part if sheet.typed else part.without_empty_rows()
        return replace(part, columns=[*part.columns, *(pa.repeat(value[0], len(part.rows)) for value in values)])

    return sheet.mapped(widened, headers=[*sheet.headers, *added]) if added else sheet


def _typed(text: pa.Array) -> pa.Array:
    number = whole_numbers(text)
    return pa.nulls(1) if text.null_count else text if number is None else number


def _in_order_of(first: Sheet, sheet: Sheet) -> Sheet:
    ours, theirs = list(map(folded, first.headers)), list(map(folded, sheet.headers))
    if ours == theirs:
        return sheet
    if sorted(ours) != sorted(theirs) or len(set(ours)) < len(ours):
        odd = [name for name in first.headers + sheet.headers if (folded(name) in ours) != (folded(name) in theirs)]
        raise JobError(
            f"{sheet.label} and {first.label} differ in their columns{': ' * bool(odd)}{listed(odd)}. "
            "Give every file the same columns, or narrow the pattern."
        )
    order = [theirs.index(name) for name in ours]

    def reordered(part: Part) -> Part:
        flaws = [flaw if flaw.place is None else replace(flaw, place=order.index(flaw.place)) for flaw in part.flaws]
        return Part([part.columns[place] for place in order], part.rows, flaws)

    return sheet.mapped(reordered, pointed={order.index(place) for place in sheet.pointed})


def _with_one_type(sheets: list[Sheet]) -> list[Sheet]:
    """Where files differ in a column's type, it takes one that holds them all: a wider number, or text."""
    starts = filter(None, (next(sheet.parts(), None) for sheet in sheets))
    seen = [
        [pa.null() if column.type == pa.null() else plain(column[:0]).type for column in part.columns]
        for part in starts
    ]
    types = [_common(set(column)) for column in zip(*seen, strict=True)]
    pointed = {i for row in seen for i, of in enumerate(row) if pa.types.is_floating(of) and not is_number(types[i])}

    def alike(label: str, part: Part) -> Part:
        return replace(part, columns=[_as(plain(own), of, label) for own, of in zip(part.columns, types, strict=True)])

    return [sheet.mapped(partial(alike, sheet.label), pointed={*sheet.pointed, *pointed}) for sheet in sheets]


def _common(types: set[pa.DataType]) -> pa.DataType:
    common = common_type(types)
    return next((of for of in types if pa.types.is_nested(of)), pa.string()) if common is None else common


def _as(column: pa.Array, of: pa.DataType, label: str) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), of)
    try:
        return spelled(column) if of == pa.string() else column.cast(of)
    except pa.ArrowException:
        raise JobError(f"{label} has {column.type} in a column where other files have {of}. Make them agree.") from None
