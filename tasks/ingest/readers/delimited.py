"""Reads CSV and its relatives, with every cell as text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.tasks.ingest.cells import plain, trimmed
from nearkin.tasks.ingest.header import HEADER_WITHIN, find_header
from nearkin.tasks.ingest.readers.dialect import Dialect, find_delimiter
from nearkin.tasks.ingest.readers.quoting import DUMP_ESCAPE, find_quoting
from nearkin.tasks.ingest.readers.text import HEAD_BYTES, TextFile
from nearkin.tasks.ingest.sheet import MAX_CELL_BYTES, PART_CELLS, Flaw, Part, ReadAgain, Sheet, cell_too_large
from nearkin.tasks.ingest.storage import File

_BLOCK_BYTES = 4 * 2**20
# How databases write a blank.
_NULL = "\\N"


def read_delimited(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    text = TextFile(file, spec.encoding)
    lines = list(islice(io.StringIO(next(text.blocks(HEAD_BYTES), b"").decode(), newline=""), 5000))
    count = HEADER_WITHIN + (spec.header_row or 0)
    delimiter = spec.delimiter or find_delimiter(lines, count, wanted, len(spec.header or ()))
    dialect = Dialect(delimiter, spec.quoting or "doubled")
    rows = dialect.first_rows(lines, count)
    headers, above = find_header(rows, wanted, spec, file.label)
    # Some programs end each row with a delimiter, but not the header.
    if rows[above:] and all(row[len(headers) :] == [""] for row in rows[above:] if row):
        headers.append("")
    reader = _Reader(text, dialect, above, len(headers), settled=bool(spec.quoting))
    return Sheet(file.label, headers, reader.parts, point=delimiter == ",", guessed=text.guessed)


@dataclass
class _Reader:
    text: TextFile
    dialect: Dialect
    above: int
    """How many rows stand above the data."""
    width: int
    settled: bool
    """Whether the quoting is known. Until a block is irregular, the usual one is taken."""

    def parts(self) -> Iterator[Part]:
        """Arrow's reader is quick, and Python's can say what is wrong. It takes over where a file is irregular."""
        done = self.above
        with suppress(pa.ArrowInvalid, csv.Error):
            for columns in self._quickly():
                yield self.text.checked(Part(list(map(trimmed, columns)), range(done + 1, done + 1 + len(columns[0]))))
                done += len(columns[0])
            return
        if not self.settled:
            quoted_top = any('"' in line for line in islice(self.text.lines(), self.above or 1))
            quoting = find_quoting(self._data_lines, self.dialect.delimiter, self.width, self.text.label, quoted_top)
            before, self.dialect, self.settled = self.dialect, replace(self.dialect, quoting=quoting), True
            if self.dialect != before:
                if done > self.above:
                    raise ReadAgain
                yield from self.parts()
                return
        yield from map(self.text.checked, self._carefully(done))

    def _data_lines(self) -> Iterator[str]:
        lines = self.text.lines()
        list(islice(self.dialect.split(lines), self.above))
        return lines

    def _quickly(self) -> Iterator[list[pa.Array]]:
        """A block at a time, for as long as each is quoted by the book and has rows of the header's width."""
        names, mark, delimiter = [str(place) for place in range(self.width)], self.dialect.mark, self.dialect.delimiter
        reading = pa.csv.ReadOptions(column_names=names, block_size=2**30, use_threads=False)
        quote = self.dialect.has_quotes and '"'
        parsing = pa.csv.ParseOptions(
            delimiter=mark, quote_char=quote, ignore_empty_lines=False, newlines_in_values=True
        )
        types = dict.fromkeys(names, pa.string())
        as_text = pa.csv.ConvertOptions(
            check_utf8=False, column_types=types, null_values=[_NULL], strings_can_be_null=True
        )
        for block in self._whole_rows():
            block = block if mark == delimiter else block.replace(delimiter.encode(), mark.encode())
            if not self._is_regular(block):
                raise pa.ArrowInvalid("a quotation mark or a backslash may mean something else")
            columns = list(map(plain, pa.csv.read_csv(pa.py_buffer(block), reading, parsing, as_text).columns))
            if quote and b'"' in block:
                lines = 0 if self.settled else _count(block, "\n") or _count(block, "\r")
                if lines > len(columns[0]) and _count(block, mark) == lines * (self.width - 1) > 0:
                    raise pa.ArrowInvalid("two stray quotation marks may have swallowed the rows between them")
                columns = columns if mark == delimiter else [pc.replace_substring(c, mark, delimiter) for c in columns]
            yield columns

    def _whole_rows(self) -> Iterator[bytes]:
        """The data in blocks. One that ends inside quotes leaves its last row to the next."""
        rest = b""
        for number, block in enumerate(self.text.blocks(max(_BLOCK_BYTES, self.width * 4096))):
            if number == 0:
                text = io.TextIOWrapper(io.BytesIO(block), "utf-8", newline="")
                taken: list[str] = []
                if len(list(islice(self.dialect.split(_kept(text, taken)), self.above))) < self.above:
                    raise pa.ArrowInvalid("the header is beyond the first block")
                block = block[len("".join(taken).encode()) :]
            block, end = rest + block, len(rest) + len(block)
            is_open = self.dialect.has_quotes and b'"' in block and _count(block, '"') % 2
            while is_open and end:
                start = block.rfind(b"\n", 0, block.rfind(b'"', 0, end)) + 1
                is_open, end = block.count(b'"', start, end) % 2 == 0, start
            block, rest = block[: end or None], block[end or len(block) :]
            if block:
                yield block
        if rest:
            yield rest

    def _is_regular(self, block: bytes) -> bool:
        """True if Arrow reads the block as Python would, and nothing in it suggests another way of quoting."""
        dialect, mark = self.dialect, f"\\x{ord(self.dialect.mark):02x}"
        if b"\\" in block:
            is_dump = dialect.mark == "\t" and b"\\N" in block and re.search(DUMP_ESCAPE.encode(), block)
            if dialect.has_escapes or (not self.settled and (is_dump or b'\\"' in block)):
                return False
        if dialect.mark == " " and re.search(rb"(?m)  |^ ", block):
            return False
        if not dialect.has_quotes or b'"' not in block:
            return True
        later = '"' if dialect.mark == "\t" and not self.settled else ""
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{mark}\r\n][^{later}{mark}\r\n]*)?)'
        return bool(pc.match_substring_regex(pa.scalar(block), rf"\A(?:{cell}[{mark}\r\n])*\z").as_py())

    def _carefully(self, done: int) -> Iterator[Part]:
        numbered = islice(self._rows(), done, None)
        while rows := list(islice(numbered, max(PART_CELLS // 4 // self.width, 1))):
            ragged = {}
            for index, row in enumerate(rows):
                if len(row) != self.width:
                    if "".join(row).strip():
                        ragged[done + 1 + index] = self.dialect.delimiter.join(row)
                    rows[index] = [""] * self.width
            columns = [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]
            columns = [trimmed(pc.if_else(pc.equal(column, _NULL), "", column)) for column in columns]
            yield Part(columns, range(done + 1, done + 1 + len(rows)), Flaw.ragged(ragged))
            done += len(rows)

    def _rows(self) -> Iterator[list[str]]:
        """The records. Those below the header must be quoted by the book, or a mark would be lost or swallow rows."""
        lines: list[str] = []
        number = 1
        try:
            for row in self.dialect.split(_kept(self.text.lines(), lines)):
                if number > self.above and '"' in lines[0]:
                    next(self.dialect.split(lines, strict=True))
                lines.clear()
                yield row
                number += 1
            return
        except csv.Error:
            where = f"{self.text.label}: row {number}"
        if sum(map(len, lines)) > MAX_CELL_BYTES:
            raise cell_too_large(where)
        raise JobError(
            f"{where} opens a quotation mark that is not closed at the end of its cell. Close it, and write a mark "
            'inside a cell as "". If no cell of the file is in quotes, add `quoting: none` beside its path in the job.'
        )


def _count(block: bytes, character: str) -> int:
    """Several times quicker than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _kept(lines: Iterable[str], taken: list[str]) -> Iterator[str]:
    """The lines, each of which is also added to `taken`."""
    for line in lines:
        taken.append(line)
        yield line
