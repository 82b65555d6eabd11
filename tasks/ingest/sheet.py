"""What a reader of any file type gives: headers, and rows in parts."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError

MAX_CELL_BYTES = 1_000_000
MAX_COLUMNS = 20_000
PART_CELLS = 2_000_000


@dataclass
class Flaw:
    """Rows that a reader could not read as they were meant."""

    problem: str
    """Completes "3 rows that are ..."."""
    remedy: str
    texts: dict[int, str]
    """What to quote of each row, by its number in the file."""
    place: int | None = None
    """The column, where the flaw matters only to a job that uses it."""

    @classmethod
    def ragged(cls, texts: dict[int, str]) -> list["Flaw"]:
        """For the rows, if any, that could not be split into the columns. Their cells are null."""
        remedy = (
            "Give each row as many cells as the header (in JSON Lines, one object), put quotes round a cell that holds "
            "the delimiter, and remove notes below the table. `delimiter`, `quoting`, `quote` and `header_row` in the "
            "job override what was found."
        )
        return [cls("not in step with the table's columns", remedy, texts)] if texts else []


@dataclass
class Part:
    columns: list[pa.Array]
    rows: Sequence[int] | np.ndarray
    """Each row's number as the user sees it in the file."""
    flaws: list[Flaw] = field(default_factory=list)

    def repeats_of(self, headers: Sequence[str]) -> list[Flaw]:
        """The flaw of any rows that are the header again, as in files that were joined end to end."""
        named = [(column, name) for column, name in zip(self.columns, headers, strict=True) if name]
        if len(named) < 2 or any(column.type != pa.string() for column, _ in named):
            return []
        same = pa.scalar(True)
        for column, name in named:
            if not (same := pc.and_(same, pc.equal(column, name))).true_count:
                return []
        rows = np.asarray(self.rows)[np.array(same.fill_null(False))].tolist()
        return [
            Flaw("the header again", "Remove them, or name the files by a pattern.", dict.fromkeys(rows, named[0][1]))
        ]

    def without_empty_rows(self) -> "Part":
        if not all(column.null_count for column in self.columns):
            return self
        filled = np.isin(self.rows, [row for flaw in self.flaws for row in flaw.texts])
        for column in self.columns:
            filled |= np.array(pc.is_valid(column))
        return Part([column.filter(filled) for column in self.columns], np.asarray(self.rows)[filled], self.flaws)


@dataclass
class Sheet:
    label: str
    headers: list[str]
    parts: Callable[[], Iterator[Part]]
    """Reads the rows from the start, each time that it is called. It may raise `ReadAgain`."""
    typed: bool = False
    """Whether the file states its columns' types, so that a text column is meant as text."""
    point: bool = True
    """True if the file's format implies a decimal point."""
    pointed: Collection[int] = ()
    """The text columns that hold some true numbers, which the reader has spelled with a point."""
    guessed: dict[str, str] = field(default_factory=dict)
    """The reading keys that were guessed and that a job should state. Reading the parts may add to them."""

    def mapped(self, change: Callable[[Part], Part], **others: Any) -> "Sheet":
        """The sheet with each part changed, and with these other fields."""
        return replace(self, parts=lambda: map(change, self.parts()), **others)


class ReadAgain(Exception):
    """A late row has shown that the parts so far were split wrongly. The next reading will be right."""


@lru_cache(4096)
def folded(name: str) -> str:
    """A column's name without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


def cell_too_large(where: str) -> JobError:
    return JobError.without_data(
        f"{where} has a cell of more than {MAX_CELL_BYTES:,} bytes, which is the limit. "
        "Shorten it, or look there for a quotation mark that is never closed."
    )
