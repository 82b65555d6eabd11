"""How a text file parts and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from nearkin.schemas.errors import JobError
from nearkin.tasks.ingest.header import is_number, matches

_DELIMITERS = (",", ";", "\t", "|", "::", "||", "|~|", "~|~", " ")
# The CSV readers part cells at one ASCII character, so this one stands in for any other delimiter.
_STAND_IN = "\x1f"
_CONTROLS = {"t": "\\\t", "n": "\\\n", "r": "\\\r"}


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoting: str = "doubled"

    @property
    def mark(self) -> str:
        """The character at which the readers part the cells."""
        return self.delimiter if len(self.delimiter.encode()) == 1 else _STAND_IN

    def split(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Each record's cells. With `strict`, a quotation mark that is out of place raises csv.Error."""
        if self.mark != self.delimiter:
            lines = (line.replace(self.delimiter, self.mark) for line in lines)
        if self.quoting == "backslash":
            lines = (re.sub(r"(?s)\\(.)", self._escape, line) for line in lines)
        if strict and self.quoting != "none" and self.mark != " ":
            # Spaces after a closing quotation mark are only padding.
            padding = re.compile(rf'" +(?=[{re.escape(self.mark)}\r\n])')
            lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
        rows = csv.reader(
            lines,
            delimiter=self.mark,
            quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quoting == "backslash" else None,
            skipinitialspace=True,
            strict=strict,
        )
        return rows if self.mark == self.delimiter else ([self._restored(cell) for cell in row] for row in rows)

    def _restored(self, cell: str) -> str:
        return cell.replace(self.mark, self.delimiter)

    def _escape(self, found: re.Match[str]) -> str:
        """Python drops every backslash, but the one in C:\\data escapes nothing. Databases write a tab as \\t."""
        if found[1] in f'"\\\r\n{self.mark}':
            return found[0]
        return (self.mark == "\t" and _CONTROLS.get(found[1])) or "\\" + found[0]

    def first_rows(self, lines: list[str], count: int) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(islice(self.split(lines), count))
        return rows


def find_delimiter(lines: list[str], count: int, wanted: Collection[str], width: int | None) -> str:
    """The delimiter that shows the job's column names, and gives most of the first rows one width."""

    def fitness(delimiter: str) -> tuple[int, ...]:
        rows = [row for row in Dialect(delimiter).first_rows(lines, count) if row]
        usual, agreeing = max(Counter(map(len, rows)).items(), key=lambda pair: pair[1], default=(0, 0))
        named = max((matches(row, wanted) for row in rows), default=0)
        # Spaces stand inside cells too.
        if (
            delimiter == " "
            and named < 2
            and usual != width
            and not all(is_number(c) for r in rows[1:] for c in r if c)
        ):
            return (-1,)
        filled = sum(bool(cell) for row in rows if len(row) == usual for cell in row)
        return usual == width, named, usual > 1, delimiter != " ", agreeing, filled, -usual

    text = "".join(lines[:count])
    return max((mark for mark in _DELIMITERS if mark in ",;" or mark in text), key=fitness)


@dataclass
class _Reading:
    """What one way of quoting makes of a whole file."""

    rows: int = 0
    ragged: int = 0
    stray_row: int | None = None
    """The row at which a quotation mark was out of place, which ended the reading."""


def _read(lines: Iterable[str], dialect: Dialect, width: int, most_ragged: float) -> _Reading:
    reading = _Reading()
    try:
        for row in dialect.split(lines, strict=True):
            reading.rows += 1
            reading.ragged += len(row) != width and any(row)
            if reading.ragged > most_ragged:
                break
    except csv.Error:
        reading.stray_row = reading.rows + 1
    return reading


def find_quoting(lines: Callable[[], Iterable[str]], delimiter: str, width: int, label: str) -> str:
    """The quoting under which no mark is out of place and fewest rows are ragged. It reads the whole file.

    Where none fits, it gives the usual one, whose reader then names the faulty row.
    """
    doubled = Dialect(delimiter)
    quoted, bare, escapes = _count_marks(lines(), delimiter)
    # A file with more cells in quotes than with bare marks in them does quote its cells.
    possible = {"doubled": True, "backslash": escapes > 0, "none": bare >= max(quoted, 1)}
    readings: dict[str, _Reading] = {}
    fewest = float("inf")
    for quoting in filter(possible.get, possible) if sum(possible.values()) > 1 else ():
        reading = _read(lines(), replace(doubled, quoting=quoting), width, fewest)
        if not reading.stray_row and reading.ragged <= fewest:
            readings[quoting], fewest = reading, reading.ragged
    best = {quoting: reading.rows for quoting, reading in readings.items() if reading.ragged == fewest}
    # A program that doubles its marks puts quotes round every cell that has one, so 12" and \" speak against it.
    if "none" in best and (delimiter == "\t" or "doubled" not in best) and not escapes and bare > 2:
        return "none"
    if len(set(best.values())) > 1:
        counts = " and ".join(f"{rows:,} with `quoting: {quoting}`" for quoting, rows in best.items())
        raise JobError(
            f"{label} is ambiguous: its quotation marks can be read in several ways, and its rows number {counts}.\n"
            "Add the right one beside the table's path in the job. With `none`, a mark is a letter like any other."
        )
    order = ("backslash", "none", "doubled") if delimiter == "\t" else ("backslash", "doubled", "none")
    return next((quoting for quoting in order if quoting in best), "doubled")


def _count_marks(lines: Iterable[str], delimiter: str) -> tuple[int, int, int]:
    """How many cells are wholly in quotes, how many others hold a quotation mark, and how many lines have escapes."""
    quoted = bare = escapes = 0
    escape = re.compile(rf'\\("|{re.escape(delimiter)}|\r?\n)')
    for line in lines:
        escapes += "\\" in line and bool(escape.search(line))
        for cell in (cell.strip() for cell in line.split(delimiter) if '"' in cell) if '"' in line else ():
            if len(cell) > 1 and cell[0] == cell[-1] == '"':
                quoted += 1
            # Between commas, a lone opening mark is more likely a mistake, or the end of a file that was cut short.
            elif delimiter not in ",;" or cell.rfind('"') > 0:
                bare += 1
    return quoted, bare, escapes
