"""What a reader of any file type gives: headers, and rows in parts."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError

MAX_CELL_BYTES = 1_000_000
MAX_COLUMNS = 20_000
HEADER_WITHIN = 50
PART_CELLS = 2_000_000


@dataclass
class Part:
    columns: list[pa.Array]
    rows: Sequence[int] | np.ndarray
    """Each row's number as the user sees it in the file."""
    broken: dict[int, str] = field(default_factory=dict)
    """The text of each row that could not be split into the columns, by its number. Its cells are null."""

    def without_empty_rows(self) -> "Part":
        if not all(column.null_count for column in self.columns):
            return self
        filled = np.isin(self.rows, list(self.broken))
        for column in self.columns:
            filled |= np.array(pc.is_valid(column))
        return Part([column.filter(filled) for column in self.columns], np.asarray(self.rows)[filled], self.broken)


@dataclass
class Sheet:
    label: str
    headers: list[str]
    parts: Callable[[], Iterator[Part]]
    """Reads the rows from the start, each time that it is called."""
    typed: bool = False
    """Whether the file states its columns' types, so that a text column is meant as text."""
    point: bool = True
    """Whether the file itself speaks for the decimal point."""
    pointed: Collection[int] = ()
    """The text columns that hold some true numbers, which the reader has spelled with a point."""


class NoHeader(JobError):
    """A file whose first row is data. `header:` gives it names."""

    def __init__(self, fault: str, width: int = 0) -> None:
        super().__init__(fault)
        self.width = width


def cell_too_large(where: str) -> JobError:
    return JobError(
        f"{where} has a cell of more than {MAX_CELL_BYTES:,} bytes, which is the limit. "
        "Shorten it, or look there for a quotation mark that is never closed."
    )


def folded(name: str) -> str:
    """A column's name without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def matches(row: Sequence[str], wanted: Collection[str]) -> int:
    """How many of the wanted names, which are folded, the row holds."""
    return len({folded(cell) for cell in row}.intersection(wanted)) if wanted else 0


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str], given: int | None, label: str) -> int:
    """The header's index among a file's first rows. Titles, notes and empty rows may stand above it."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if given:
        if given > len(rows) or not filled[given - 1]:
            raise JobError(f"{label}: header_row is {given}, but that row is empty. Correct it in the job.")
        return given - 1
    if not any(filled):
        raise JobError(f"{label} is empty. It needs a header and at least one row.")
    # A comment may hold a delimiter by chance, but a header's first name may be "#" too.
    notes = [bool(row) and row[0].startswith(("# ", "sep=")) and len(row) != len(rows[-1]) for row in rows]
    filled = [0 if note else count for note, count in zip(notes, filled, strict=True)]
    # The header of a wide sheet may lack its corner, and any header the names of a few columns.
    enough = max(min(max(filled), 2), max(filled) * 0.6)
    index = max(range(len(rows)), key=lambda index: (matches(rows[index], wanted), filled[index] >= enough))
    cells = [cell.strip() for cell in rows[index]]
    counts = cells == list(map(str, range(len(cells))))  # how pandas names columns that have no names
    numbers = [cell for cell in cells if re.fullmatch(r"-?[.,]?\d[\d.,]*", cell)]
    is_row = numbers == cells or (numbers[:1] == cells[:1] and not all(map(str.isdigit, numbers)))
    if is_row and not (counts or matches(cells, wanted)):
        raise NoHeader(
            f"{label}: row {index + 1} should be the header, but holds numbers. Add a row of column names or, "
            f"if these are the names, `header_row: {index + 1}` beside the table's path in the job.",
            len(cells),
        )
    return index
