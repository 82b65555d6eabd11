"""Reads CSV and its relatives, with every cell as text."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.csv

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.tasks.ingest.cells import plain, trimmed
from nearkin.tasks.ingest.encoding import HEAD_BYTES, decoding, find_encoding
from nearkin.tasks.ingest.files import File
from nearkin.tasks.ingest.sheet import (
    HEADER_WITHIN,
    MAX_CELL_BYTES,
    PART_CELLS,
    Part,
    Sheet,
    cell_too_large,
    find_header,
    matches,
)

_BLOCK_BYTES = 4 * 2**20


def read_delimited(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    start = file.start(HEAD_BYTES)
    encoding = find_encoding(start, spec, file.label)
    head = codecs.getincrementaldecoder(encoding)("replace").decode(start)
    count = HEADER_WITHIN + (spec.header_row or 0)
    splits = {mark: _first_rows(head, mark, count) for mark in spec.delimiter or ",;\t|"}
    delimiter = max(splits, key=lambda mark: _fitness(splits[mark], wanted))
    rows = splits[delimiter]
    above = find_header(rows, wanted, spec.header_row, file.label)
    headers = [name.strip() for name in rows[above]]
    # Some programs end each row with a delimiter, but not the header.
    if rows[above + 1 :] and all(row[len(headers) :] == [""] for row in rows[above + 1 :] if row):
        headers.append("")
    reader = _Reader(file, encoding, delimiter, above + 1, len(headers))
    return Sheet(file.label, headers, reader.parts, point=delimiter == ",")


def _split(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _first_rows(head: str, delimiter: str, count: int) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(_split(io.StringIO(head, newline=""), delimiter), count))
    return rows


def _fitness(rows: list[list[str]], wanted: Collection[str]) -> tuple[int, bool, int, int]:
    """The right delimiter shows the job's column names, and gives most rows one width, from the header on."""
    widths = Counter(len(row) for row in rows if row)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return max((matches(row, wanted) for row in rows), default=0), width > 1, count, width


@dataclass
class _Reader:
    file: File
    encoding: str
    delimiter: str
    header_row: int
    width: int

    def parts(self) -> Iterator[Part]:
        """Arrow's reader is quick, and Python's can say what is wrong. It takes over where a file is irregular."""
        done = self.header_row
        with suppress(pa.ArrowInvalid, UnicodeError):
            for columns in self._quickly():
                yield Part(list(map(trimmed, columns)), range(done + 1, done + 1 + len(columns[0])))
                done += len(columns[0])
            return
        yield from self._carefully(done)

    def _quickly(self) -> Iterator[list[pa.Array]]:
        """Whole lines, a block at a time, for as long as each line is one row with the header's width."""
        names = [str(place) for place in range(self.width)]
        size = max(_BLOCK_BYTES, self.width * 4096)
        reading = pa.csv.ReadOptions(column_names=names, block_size=2**30, use_threads=False)
        parsing = pa.csv.ParseOptions(delimiter=self.delimiter, ignore_empty_lines=False)
        as_text = pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
        with self.file.open() as stream:
            text = io.TextIOWrapper(stream, self.encoding, newline="")
            list(islice(self._checked(text), self.header_row))
            while block := (text.read(size) + text.readline(size)).encode():
                whole = block.endswith((b"\n", b"\r")) or not text.read(1)
                if not whole or (b'"' in block and re.search(re.escape(self.delimiter.encode()) + b' +"', block)):
                    raise pa.ArrowInvalid("a line is too long, or a space stands before a quoted cell")
                # With a line end after the last cell, a quotation mark that is left open there shows as the others do.
                block += b"" if block.endswith((b"\n", b"\r")) else b"\n"
                columns = list(map(plain, pa.csv.read_csv(pa.py_buffer(block), reading, parsing, as_text).columns))
                if b'"' in block and any(map(_spans_lines, columns)):
                    raise pa.ArrowInvalid("a quotation mark may be out of place")
                yield columns

    def _carefully(self, done: int) -> Iterator[Part]:
        with self.file.open() as stream, decoding(self.file.label, self.encoding):
            numbered = islice(self._checked(io.TextIOWrapper(stream, self.encoding, newline="")), done, None)
            while rows := list(islice(numbered, max(PART_CELLS // 4 // self.width, 1))):
                broken = {}
                for index, row in enumerate(rows):
                    if len(row) != self.width:
                        if "".join(row).strip():
                            broken[done + 1 + index] = self.delimiter.join(row)
                        rows[index] = [""] * self.width
                columns = [trimmed(pa.array(cells, pa.string())) for cells in zip(*rows, strict=True)]
                yield Part(columns, range(done + 1, done + 1 + len(rows)), broken)
                done += len(rows)

    def _checked(self, text: IO[str]) -> Iterator[list[str]]:
        """The records. One that spans lines must be quoted by the book, or a stray quote has swallowed rows."""
        lines: list[str] = []

        def kept() -> Iterator[str]:
            for line in iter(text.readline, ""):
                lines.append(line)
                yield line

        number = 1
        try:
            for row in _split(kept(), self.delimiter):
                if len(lines) > 1:
                    next(_split(lines, self.delimiter, strict=True))
                lines.clear()
                yield row
                number += 1
        except csv.Error as error:
            where = f"{self.file.label}: row {number}"
            if "field limit" in str(error):
                raise cell_too_large(where) from None
            raise JobError(
                f"{where} opens a quotation mark that is not closed, so it runs on into the rows below. "
                'Close it, and write a quotation mark inside a cell as "".'
            ) from None


def _spans_lines(column: pa.Array) -> bool:
    content = column.buffers()[2].to_pybytes()
    return b"\n" in content or b"\r" in content
