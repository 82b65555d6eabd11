"""Reads a sheet of a workbook."""

import re
from collections.abc import Collection
from contextlib import suppress
from xml.etree.ElementTree import ParseError

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.ingest.cells import blanked, spelled, trimmed
from nearkin.tasks.ingest.files import File
from nearkin.tasks.ingest.readers.cell_formats import as_shown, find_formats
from nearkin.tasks.ingest.sheet import HEADER_WITHIN, Part, Sheet, find_header, matches

_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?"}


def read_workbook(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    with file.open() as stream:
        content = stream.read()
    try:
        book = fastexcel.read_excel(content)
        name = _choose(book, spec, wanted, file.label)
        # A column's cells can differ in type, and the library gives one type at a time. Only true numbers and
        # booleans have a boolean value, and only the floats have all their digits.
        texts = _texts(book, name)
        as_floats = _load(book, name, "float")
        floats, truths = as_floats.to_arrow().columns, _load(book, name, "boolean").to_arrow().columns
        formats = find_formats(content, name)
    except (fastexcel.FastExcelError, ParseError) as error:
        reason = str(error).splitlines()[0]
        raise JobError(f"{file.label} can't be read as a workbook: {reason}. Save it again as XLSX or CSV.") from None
    label = f"{file.label} (sheet {quoted(name)})" if len(book.sheet_names) > 1 else file.label
    rows = _first_rows(texts, spec)
    start = find_header(rows, wanted, spec.header_row, label) + 1
    columns, pointed, about = [], set(), as_floats.selected_columns
    for place, cells in enumerate(zip(texts, floats, truths, strict=True)):
        text, number, truth = (column[start:] for column in cells)
        is_number = pc.and_(truth.is_valid(), pc.invert(pc.is_in(text, pa.array(["true", "false"]))))
        number = blanked(number, pc.invert(is_number))
        shown = _shown(number, start, formats.get(about[place].absolute_index, {}))
        if number.null_count == text.null_count < len(text) and shown.null_count == len(shown):
            with suppress(pa.ArrowInvalid):
                number = number.cast(pa.int64())
            columns.append(number)
        else:
            columns.append(pc.coalesce(shown, spelled(number), text))
            if pc.not_equal(pc.floor(number), number).true_count:
                pointed.add(place)
    part = Part(columns, range(start + 1, start + 1 + len(columns[0])))
    return Sheet(label, rows[start - 1], lambda: iter([part]), point=False, pointed=pointed)


def _shown(numbers: pa.Array, start: int, codes: dict[int, str]) -> pa.Array:
    """The text of the numbers that have one of these formats, by row."""
    if not codes:
        return pa.nulls(len(numbers), pa.string())
    rows = enumerate(numbers.to_pylist(), start)
    return pa.array(
        [as_shown(n, codes[row]) if n is not None and row in codes else None for row, n in rows], pa.string()
    )


def _load(book: fastexcel.ExcelReader, name: str, to: fastexcel.DType) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=to)


def _texts(book: fastexcel.ExcelReader, name: str) -> list[pa.Array]:
    """Every cell as text. A formula's error stays in sight, so that it is not taken for a blank."""
    batch, errors = _load(book, name, "string").to_arrow_with_errors()
    columns = [pc.replace_substring_regex(column, r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1") for column in batch.columns]
    mended: dict[int, list[str | None]] = {}
    for error in errors.errors if errors else []:
        row, place = error.offset_position
        code = "".join(re.findall(r"Error\((\w+)\)", error.detail))
        if place not in mended:
            mended[place] = columns[place].to_pylist()
        mended[place][row] = _ERRORS.get(code, f"#{code.upper()}!")
    return [trimmed(pa.array(mended[i], pa.string()) if i in mended else column) for i, column in enumerate(columns)]


def _first_rows(columns: list[pa.Array], spec: Input) -> list[list[str]]:
    count = HEADER_WITHIN + (spec.header_row or 0)
    return [list(row) for row in zip(*(column[:count].fill_null("").to_pylist() for column in columns), strict=True)]


def _choose(book: fastexcel.ExcelReader, spec: Input, wanted: Collection[str], label: str) -> str:
    """The sheet that the job names, else the only one that has the job's columns, or a table at all."""
    names = book.sheet_names
    if spec.sheet is not None:
        for name in names:
            if name.strip().casefold() == spec.sheet.strip().casefold():
                return name
        remedy = nearest(spec.sheet, names) or f"Its sheets are {listed(names)}."
        raise JobError(f"{label} has no sheet {quoted(spec.sheet)}. {remedy}")
    if len(names) == 1:
        return names[0]
    fitness = {}
    for name in names:
        rows = _first_rows(_texts(book, name), spec)
        has_table = sum(sum(map(bool, row)) > 1 for row in rows) > 1
        fitness[name] = max((matches(row, wanted) for row in rows), default=0), has_table, bool(rows)
    best = [name for name in names if fitness[name] == max(fitness.values())]
    if len(best) > 1:
        raise JobError(
            f"{label} has several sheets that could be the table: {listed(best)}. "
            f"Name one beside its path in the job, such as `sheet: {best[0]}`."
        )
    return best[0]
