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
from nearkin.tasks.ingest.cells import may_begin_with, plain, rewritten, trimmed
from nearkin.tasks.ingest.header import HEADER_WITHIN, find_header
from nearkin.tasks.ingest.readers.dialect import Dialect, find_delimiter, find_quote
from nearkin.tasks.ingest.readers.quoting import find_quoting
from nearkin.tasks.ingest.readers.text import HEAD_BYTES, TextFile
from nearkin.tasks.ingest.sheet import MAX_CELL_BYTES, PART_CELLS, Flaw, Part, ReadAgain, Sheet, cell_too_large
from nearkin.tasks.ingest.storage import File

_BLOCK_BYTES = 4 * 2**20
# How databases write a blank.
_NULL = "\\N"
# Exports write ="02134" so that Excel keeps the zero.
_GUARD = r'^="([^"]*)"$', r"\1"


def read_delimited(file: File, spec: Input, wanted: Collection[str]) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    text = TextFile(file, spec.encoding)
    lines = list(islice(io.StringIO(next(text.blocks(HEAD_BYTES), b"").decode(), newline=""), 5000))
    count = HEADER_WITHIN + (spec.header_row or 0)
    delimiter = spec.delimiter or find_delimiter(lines, count, wanted, len(spec.header or ()))
    dialect = Dialect(delimiter, spec.quoting or "doubled", spec.quote or find_quote(lines, delimiter))
    rows = [[re.sub(*_GUARD, cell) for cell in row] for row in dialect.first_rows(lines, count)]
    headers, above = find_header(rows, wanted, spec, file.label)
    # Some programs end each row with a delimiter, but not the header. R quotes its header, and leaves out the corner.
    if (filled := list(filter(None, rows[above:]))) and all(len(row) == len(headers) + 1 for row in filled):
        if not any(row[-1] for row in filled):
            headers.append("")
        elif delimiter in "\t " and above == 1 and lines[0][0] == lines[1][0] == '"':
            headers.insert(0, "")
    top: list[str] = []
    dialect.first_rows(_kept(lines, top), above)
    reader = _Reader(text, dialect, above, top, len(headers), settled=bool(spec.quoting))
    return Sheet(file.label, headers, reader.parts, point=delimiter == ",", guessed=text.guessed)


@dataclass
class _Reader:
    text: TextFile
    dialect: Dialect
    above: int
    top: list[str]
    """How many rows stand above the data, and their lines."""
    width: int
    settled: bool
    """Whether the quoting is known. Until a block is irregular, the usual one is taken."""

    def parts(self) -> Iterator[Part]:
        """Arrow's reader is quick, and Python's can say what is wrong. It takes over where a file is irregular."""
        done = self.above
        with suppress(pa.ArrowInvalid):
            for columns in self._quickly():
                yield self.text.checked(Part(list(map(_cells, columns)), range(done + 1, done + 1 + len(columns[0]))))
                done += len(columns[0])
            return
        if self.settled:
            yield from map(self.text.checked, self._carefully(done))
            return
        quoted_top = self.dialect.quote in "".join(self.top or islice(self.text.lines(), 1))
        quoting = find_quoting(self._data_lines, self.dialect, self.width, self.text.label, quoted_top)
        self.dialect, self.settled = replace(self.dialect, quoting=quoting), True
        self.text.guessed |= {"quoting": quoting} if quoting == "escaped" else {}
        if done > self.above:
            raise ReadAgain
        yield from self.parts()

    def _data_lines(self) -> Iterator[str]:
        return islice(self.text.lines(), len(self.top), None)

    def _quickly(self) -> Iterator[list[pa.Array]]:
        """A block at a time, for as long as each is quoted by the book and has rows of the header's width."""
        names, mark, delimiter = [str(place) for place in range(self.width)], self.dialect.mark, self.dialect.delimiter
        reading = pa.csv.ReadOptions(column_names=names, block_size=2**30, use_threads=False)
        quote = self.dialect.has_quotes and self.dialect.quote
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
            if quote and quote.encode() in block:
                lines = 0 if self.settled else _count(block, "\n") or _count(block, "\r")
                if lines > len(columns[0]) and _count(block, mark) == lines * (self.width - 1) > 0:
                    raise pa.ArrowInvalid("two stray quotation marks may have swallowed the rows between them")
                columns = columns if mark == delimiter else [pc.replace_substring(c, mark, delimiter) for c in columns]
            yield columns

    def _whole_rows(self) -> Iterator[bytes]:
        """The data in blocks. One that ends inside quotes leaves its last row to the next."""
        rest, quote, skip = b"", self.dialect.quote.encode(), len("".join(self.top).encode())
        for block in self.text.blocks(max(_BLOCK_BYTES, self.width * 4096)):
            block, skip = block[skip:], max(skip - len(block), 0)
            block, end = rest + block, len(rest) + len(block)
            is_open = self.dialect.has_quotes and quote in block and _count(block, self.dialect.quote) % 2
            while is_open and end:
                start = block.rfind(b"\n", 0, block.rfind(quote, 0, end)) + 1
                is_open, end = block.count(quote, start, end) % 2 == 0, start
            block, rest = block[: end or None], block[end or len(block) :]
            if block:
                yield block
        if rest:
            yield rest

    def _is_regular(self, block: bytes) -> bool:
        """True if Arrow reads the block as Python would, and nothing in it suggests another way of quoting."""
        dialect, quote, mark = self.dialect, self.dialect.quote, f"\\x{ord(self.dialect.mark):02x}"
        if b"\\" in block:
            is_dump = (dialect.mark == "\t" or b"\\N" in block) and re.search(rb"\\[nt]", block)
            may_escape = is_dump or re.search(rf"\\({quote}|\\|\r?\n)".encode(), block)
            if dialect.has_escapes or (may_escape and not self.settled):
                return False
        if dialect.mark == " " and re.search(rb"(?m)  |^ ", block):
            return False
        if not dialect.has_quotes or quote.encode() not in block:
            return True
        later = quote if dialect.mark == "\t" and not self.settled else ""
        cell = rf"(?:(?:{quote}[^{quote}]*{quote})+| *(?:[^ {quote}{mark}\r\n][^{later}{mark}\r\n]*)?)"
        return bool(pc.match_substring_regex(pa.scalar(block), rf"\A(?:{cell}[{mark}\r\n])*\z").as_py())

    def _carefully(self, done: int) -> Iterator[Part]:
        numbered = islice(self._rows(), done - self.above, None)
        while rows := list(islice(numbered, max(PART_CELLS // 4 // self.width, 1))):
            ragged = {}
            for index, row in enumerate(rows):
                if len(row) != self.width:
                    if "".join(row).strip():
                        ragged[done + 1 + index] = self.dialect.delimiter.join(row)
                    rows[index] = [""] * self.width
            columns = [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]
            columns = [_cells(pc.if_else(pc.equal(column, _NULL), "", column)) for column in columns]
            yield Part(columns, range(done + 1, done + 1 + len(rows)), Flaw.ragged(ragged))
            done += len(rows)

    def _rows(self) -> Iterator[list[str]]:
        """The rows of data. They must be quoted by the book, or a mark would be lost or swallow rows."""
        lines: list[str] = []
        number = self.above + 1
        try:
            for row in self.dialect.split(_kept(self._data_lines(), lines)):
                if self.dialect.quote in lines[0]:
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


def _cells(texts: pa.Array) -> pa.Array:
    texts = trimmed(texts)
    return trimmed(rewritten(texts, _GUARD)) if may_begin_with(texts, b"=") else texts


def _count(block: bytes, character: str) -> int:
    """Several times quicker than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _kept(lines: Iterable[str], taken: list[str]) -> Iterator[str]:
    """The lines, each of which is also added to `taken`."""
    for line in lines:
        taken.append(line)
        yield line
