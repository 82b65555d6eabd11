"""Reads a sheet of a workbook."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache
from xml.etree.ElementTree import ParseError

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_rowcol_to_cell

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import nulls
from nearkin.tasks.ingest.cells import blanked, spelled, trimmed
from nearkin.tasks.ingest.header import HEADER_WITHIN, find_header, matches
from nearkin.tasks.ingest.names import choose
from nearkin.tasks.ingest.readers.other_workbooks import ods_facts, xls_facts
from nearkin.tasks.ingest.readers.sheet_xml import SheetFacts, read_facts
from nearkin.tasks.ingest.sheet import Flaw, Part, Sheet
from nearkin.tasks.ingest.storage import File

_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?"}
# fastexcel sets aside memory for every cell up to the last, filled or not.
_MAX_EMPTY_CELLS = 20_000_000
_UNCALCULATED = "without a worked-out value", "Open the workbook in Excel or LibreOffice, and save it again."
_UNCHECKED = "blank, merged or without a worked-out value", "Save the workbook as XLSX, where nearkin can tell which."


def read_workbook(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    with file.open() as stream:
        content = stream.read()
    try:
        book = fastexcel.read_excel(content)

        @cache
        def grid(name: str) -> _Grid:
            label = f"{file.label} (sheet {quoted(name)})" if len(book.sheet_names) > 1 else file.label
            return _Grid(book, name, _facts(content, name, label), label)

        names = book.sheet_names if spec.sheet else _fittest(book.sheet_names, grid, spec, wanted)
        return grid(choose(names, spec.sheet, file.label, "sheet")).sheet(spec, wanted)
    except (fastexcel.FastExcelError, ParseError, zipfile.BadZipFile) as error:
        reason = str(error).splitlines()[0]
        remedy = "Save it again as XLSX or CSV or, if it is a zip archive, unpack it."
        raise JobError(f"{file.label} can't be read as a workbook: {reason}. {remedy}") from None


def _has_stray_cell(facts: SheetFacts) -> bool:
    """A sparse table, such as a wide sheet of ratings, still has a cell in each of its rows."""
    allowed = _MAX_EMPTY_CELLS // 4 if facts.filled < facts.height else _MAX_EMPTY_CELLS
    return facts.height * facts.width > allowed + 10 * facts.filled


def _facts(content: bytes, name: str, label: str) -> SheetFacts | None:
    """There are none for an XLSB file."""
    if not content.startswith(b"PK"):
        facts = xls_facts(content, name)
    elif "content.xml" in (parts := zipfile.ZipFile(io.BytesIO(content))).namelist():
        facts = ods_facts(parts.read("content.xml"), name)
    else:
        facts = read_facts(parts, name) if "xl/workbook.xml" in parts.namelist() else None
    if facts and _has_stray_cell(facts):
        corner = xl_rowcol_to_cell(facts.height - 1, facts.width - 1)
        raise JobError(
            f"{label} has only {facts.filled:,} filled cells, but spans A1:{corner}. "
            "Delete the stray cell that lies so far from the table, which may hold just a space."
        )
    return facts


class _Grid:
    """A sheet's cells as text, from its first row and its first filled column."""

    def __init__(self, book: fastexcel.ExcelReader, name: str, facts: SheetFacts | None, label: str) -> None:
        self.book, self.name, self.facts, self.label = book, name, facts or SheetFacts(), label
        self.has_facts = facts is not None
        loaded = self._load("string")
        batch, errors = loaded.to_arrow_with_errors()
        self.left = loaded.selected_columns[0].absolute_index if batch.num_columns else 0
        # A formula's error stays in sight, so that it is not taken for a blank.
        failed: dict[int, dict[int, str]] = defaultdict(dict)
        for error in errors.errors if errors else []:
            row, place = error.offset_position
            code = "".join(re.findall(r"Error\((\w+)\)", error.detail))
            failed[place][row] = _ERRORS.get(code, f"#{code.upper()}!")
        days = (pc.replace_substring_regex(column, r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1") for column in batch.columns)
        self.texts = [trimmed(_with(column, failed[place])) for place, column in enumerate(days)]
        while self.texts and self.texts[-1].null_count == len(self.texts[-1]):
            self.texts.pop()

    def _load(self, to: fastexcel.DType) -> fastexcel.ExcelSheet:
        return self.book.load_sheet(self.name, header_row=None, skip_rows=0, dtypes=to)

    def first_rows(self, spec: Input) -> list[list[str]]:
        count = HEADER_WITHIN + (spec.header_row or 0)
        columns = (column[:count].fill_null("").to_pylist() for column in self.texts)
        return [list(row) for row in zip(*columns, strict=True)]

    def sheet(self, spec: Input, wanted: Collection[str]) -> Sheet:
        rows = self.first_rows(spec)
        # Where a header has two rows, the names that span both stand in the lower one, beside the others.
        grouping = {down[0] for down, across in self.facts.merged if len(across) > 1}
        for down, across in self.facts.merged:
            place, top, bottom = across[0] - self.left, down[0], down[-1]
            if top in grouping and len(across) == 1 and top < bottom < len(rows) and 0 <= place < len(self.texts):
                rows[bottom][place], rows[top][place] = rows[top][place], ""
        headers, start = find_header(rows, wanted, spec, self.label)
        columns, pointed = self._columns(start)
        headers += [""] * (len(columns) - len(headers))
        flaws = [
            Flaw(*_UNCALCULATED, {row + 1: text for row, text in cells.items() if row >= start}, column - self.left)
            for column, cells in self.facts.uncalculated.items()
            if cells and 0 <= column - self.left < len(columns)
        ]
        part = Part(columns, range(start + 1, start + 1 + len(columns[0])), flaws).without_empty_rows()
        for place, column in enumerate(() if self.has_facts else part.columns):
            if 0 < column.null_count < len(column):
                blanks = np.asarray(part.rows)[nulls(column)].tolist()
                flaws.append(Flaw(*_UNCHECKED, dict.fromkeys(blanks, headers[place]), place))
        return Sheet(self.label, headers, lambda: iter([part]), point=False, pointed=pointed)

    def _columns(self, start: int) -> tuple[list[pa.Array], set[int]]:
        """The columns from this row on, and the places of those that have fractions among their texts."""
        # A column's cells can differ in type, and the library gives one type at a time. Only true numbers and
        # booleans have a boolean value, and only the floats have all their digits.
        floats, truths = self._load("float").to_arrow().columns, self._load("boolean").to_arrow().columns
        texts, numbers, pointed = [], [], set()
        for place, (text, number, truth) in enumerate(zip(self.texts, floats, truths, strict=False)):
            number = blanked(number, pc.or_(truth.is_null(), pc.is_in(text, pa.array(["true", "false"]))))
            if pc.not_equal(pc.floor(number), number)[start:].true_count:
                pointed.add(place)
            own = self.facts.shown[place + self.left] | dict.fromkeys(self.facts.uncalculated[place + self.left])
            texts.append(_with(pc.coalesce(spelled(number), text), own))
            numbers.append(_with(number, dict.fromkeys(own)))
        columns = []
        for text, number in zip(self._unmerged(texts, start), self._unmerged(numbers, start), strict=True):
            column = number if number.null_count == text.null_count < len(text) else text
            with suppress(pa.ArrowInvalid):
                column = number.cast(pa.int64()) if column is number else column
            columns.append(column)
        return columns, {place for place in pointed if columns[place].type == pa.string()}

    def _unmerged(self, columns: list[pa.Array], start: int) -> list[pa.Array]:
        """The columns from this row on. A merged range's value, which its first cell holds, is given to all of them."""
        copies: dict[tuple[int, int], np.ndarray] = defaultdict(lambda: np.full(len(columns[0]), -1))
        for rows, across in self.facts.merged:
            first = across[0] - self.left
            if start <= rows[0] < len(columns[0]) and first >= 0:
                for place in range(first, min(across.stop - self.left, len(columns))):
                    copies[place, first][rows[0] : rows.stop] = rows[0]
        filled = list(columns)
        for (place, first), sources in copies.items():
            filled[place] = pc.coalesce(columns[first].take(pa.array(sources, mask=sources < 0)), filled[place])
        return [column[start:] for column in filled]


def _with(column: pa.Array, cells: Mapping[int, object]) -> pa.Array:
    """The column with other values in these rows."""
    if not cells:
        return column
    return pa.array([cells.get(row, value) for row, value in enumerate(column.to_pylist())], column.type)


def _fittest(names: list[str], grid: Callable[[str], _Grid], spec: Input, wanted: Collection[str]) -> list[str]:
    """The sheets that have most of the job's columns, or a table at all."""
    fitness = {}
    for name in names:
        rows = grid(name).first_rows(spec)
        has_table = sum(sum(map(bool, row)) > 1 for row in rows) > 1
        fitness[name] = max((matches(row, wanted) for row in rows), default=0), has_table, bool(rows)
    return [name for name in names if fitness[name] == max(fitness.values())]
