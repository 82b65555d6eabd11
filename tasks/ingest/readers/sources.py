"""Opens a table's files with the reader for their type."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import listed
from nearkin.tasks.common.paths import is_database
from nearkin.tasks.ingest.cells import is_number, plain, spelled
from nearkin.tasks.ingest.files import File, find_files
from nearkin.tasks.ingest.readers.delimited import read_delimited
from nearkin.tasks.ingest.readers.records import read_records
from nearkin.tasks.ingest.readers.typed import read_database, read_object, read_parquet
from nearkin.tasks.ingest.sheet import MAX_COLUMNS, Part, Sheet, folded


def open_sheets(spec: Input, name: str, columns: Collection[str]) -> list[Sheet]:
    """A sheet for each file, all with the same columns. The names of the needed `columns` help to find the header."""
    if spec.data is not None:
        sheets = [read_object(spec.data, name)]
    elif spec.path is None:
        raise JobError(f"{name} names no table. Give it a `path`.")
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
    start = file.start(16)
    suffixes = {suffix.lower() for suffix in PurePosixPath(file.label).suffixes[-2:]}
    reader = read_delimited
    if start.startswith(b"PAR1") or (start and file.label.lower().endswith(".parquet")):
        reader = read_parquet
    elif is_database(start):
        reader = read_database
    elif start.startswith(b"SQLite format 3"):
        raise JobError(f"{file.label} is an SQLite file. Export its table as CSV or Parquet.")
    elif start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from nearkin.tasks.ingest.readers.workbook import read_workbook

        return read_workbook(file, _without(spec, file, "table"), wanted)
    elif suffixes & {".jsonl", ".ndjson", ".json"} or start.startswith(b'{"'):
        reader = read_records
    return reader(file, _without(spec, file, "sheet", *([] if reader is read_database else ["table"])), wanted)


def _without(spec: Input, file: File, *keys: str) -> Input:
    for key in keys:
        if getattr(spec, key) is not None:
            owner = "a workbook" if key == "sheet" else "a DuckDB file"
            raise JobError(f"{file.label} is not {owner}, so it has no {key}s. Remove `{key}` from the job.")
    return spec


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
    return replace(
        sheet,
        parts=lambda: (replace(part, columns=[part.columns[i] for i in order]) for part in sheet.parts()),
        pointed={order.index(place) for place in sheet.pointed},
    )


def _with_one_type(sheets: list[Sheet]) -> list[Sheet]:
    """Where files differ in a column's type, it takes one that holds them all: a wider number, or text."""
    starts = filter(None, (next(sheet.parts(), None) for sheet in sheets))
    seen = [[plain(column[:0]).type for column in part.columns] for part in starts]
    types = [_common(set(column)) for column in zip(*seen, strict=True)]
    pointed = {i for row in seen for i, of in enumerate(row) if pa.types.is_floating(of) and not is_number(types[i])}

    def alike(sheet: Sheet) -> Sheet:
        def parts() -> Iterator[Part]:
            for part in sheet.parts():
                pairs = zip(map(plain, part.columns), types, strict=True)
                yield replace(part, columns=[_as(column, of, sheet.label) for column, of in pairs])

        return replace(sheet, parts=parts, pointed={*sheet.pointed, *pointed})

    return list(map(alike, sheets))


def _common(types: set[pa.DataType]) -> pa.DataType:
    try:
        return pa.unify_schemas([pa.schema({"": of}) for of in types], promote_options="permissive").types[0]
    except pa.ArrowException:
        return next((of for of in types if pa.types.is_nested(of)), pa.string())


def _as(column: pa.Array, of: pa.DataType, label: str) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), of)
    try:
        return spelled(column) if of == pa.string() else column.cast(of)
    except pa.ArrowException:
        raise JobError(f"{label} has {column.type} in a column where other files have {of}. Make them agree.") from None
