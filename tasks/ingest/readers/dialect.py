"""How a text file parts and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from nearkin.tasks.ingest.header import is_number, matches

_DELIMITERS = (",", ";", "\t", "|", "\x01", " ")
# A longer one is a run of these signs that reads the same both ways, as ::, @@ and |~| do.
_RUN = re.compile(r"([|:~^@#$%])[|:~^@#$%*]?\1")
# The CSV readers part cells at one ASCII character, so this one stands in for any other delimiter.
_STAND_IN = "\x1f"
_CONTROLS = {"t": "\\\t", "n": "\\\n", "r": "\\\r"}


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoting: str = "doubled"
    quote: str = '"'

    @property
    def mark(self) -> str:
        """The character at which the readers part the cells."""
        return self.delimiter if len(self.delimiter.encode()) == 1 else _STAND_IN

    @property
    def has_quotes(self) -> bool:
        return self.quoting in ("doubled", "backslash")

    @property
    def has_escapes(self) -> bool:
        return self.quoting in ("backslash", "escaped")

    def split(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Each record's cells. With `strict`, a quotation mark that is out of place raises csv.Error."""
        if self.mark != self.delimiter:
            lines = (line.replace(self.delimiter, self.mark) for line in lines)
        if self.has_escapes:
            lines = (re.sub(r"(?s)\\(.)", self._escape, line) for line in lines)
        if strict and self.has_quotes and self.mark != " ":
            # Spaces after a closing quotation mark are only padding.
            padding = re.compile(rf"{self.quote} +(?=[{re.escape(self.mark)}\r\n])")
            lines = (padding.sub(self.quote, line) for line in lines)
        rows = csv.reader(
            lines,
            delimiter=self.mark,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            escapechar="\\" if self.has_escapes else None,
            skipinitialspace=True,
            strict=strict,
        )
        if self.mark == self.delimiter:
            return rows
        return ([cell.replace(self.mark, self.delimiter) for cell in row] for row in rows)

    def _escape(self, found: re.Match[str]) -> str:
        """Python drops every backslash, but the one in C:\\data escapes nothing. Databases write a tab as \\t."""
        if found[1] in f"{self.quote}\\\r\n{self.mark}":
            return found[0]
        return ((self.mark == "\t" or not self.has_quotes) and _CONTROLS.get(found[1])) or "\\" + found[0]

    def first_rows(self, lines: Iterable[str], count: int) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(self.split(lines), count))
        return rows


def find_quote(lines: list[str], delimiter: str) -> str:
    """`'` if no such mark stands outside whole cells in it, and such cells are common or one needs its marks."""
    text, edge = "".join(lines), re.escape(delimiter)
    cell = re.compile(rf"(?m)(?:^|(?<={edge})) *'((?:[^'\\]|\\.|'')*+)' *(?={edge}|\r|$)")
    cells = [inside for inside in cell.findall(text) if "\n" not in inside] if "'" in text else []
    is_needed = any(re.search(f"{edge}|'", inside) for inside in cells)
    if not cells or re.search(rf"""(?m)'|(^|{edge}) *\"""", cell.sub("", text)):
        return '"'
    return "'" if is_needed or len(cells) > len(lines) / 2 else '"'


def find_delimiter(lines: list[str], count: int, wanted: Collection[str], width: int) -> str:
    """The delimiter that shows the job's column names, and gives most of the first rows one width.

    `width` is the number of columns where the job names them all, and else 0.
    """

    def fitness(delimiter: str) -> tuple[int, ...]:
        rows = [row for row in Dialect(delimiter).first_rows(lines, count) if row]
        usual, agreeing = max(Counter(map(len, rows)).items(), key=lambda pair: pair[1], default=(0, 0))
        named = max((matches(row, wanted) for row in rows if row[1:] or usual == 1), default=0)
        # Spaces stand inside cells too.
        if delimiter == " " and named < 2 and usual != width and '" "' not in lines[0]:
            is_matrix = agreeing == len(rows) and all(is_number(cell) for row in rows[1:] for cell in row if cell)
            if not is_matrix:
                return (-1,)
        filled = sum(bool(cell) for row in rows if len(row) == usual for cell in row)
        return usual == width > 0, named, usual > 1, delimiter != " ", agreeing, filled, -usual, len(delimiter)

    text = "".join(lines[:count])
    runs = dict.fromkeys(found[0] for found in _RUN.finditer(text))
    return max([*(mark for mark in _DELIMITERS if mark in ",;" or mark in text), *runs], key=fitness)
