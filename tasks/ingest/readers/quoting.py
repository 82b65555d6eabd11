"""Settles how a text file quotes its cells, by reading the whole of it in each way that its marks allow."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from nearkin.schemas.errors import JobError
from nearkin.tasks.ingest.log import log
from nearkin.tasks.ingest.readers.dialect import Dialect


def find_quoting(lines: Callable[[], Iterable[str]], dialect: Dialect, width: int, label: str, quoted_top: bool) -> str:
    """The quoting under which no mark is out of place and fewest rows are ragged.

    Where none fits, it gives the usual one, whose reader then names the faulty row. `quoted_top` says that
    the header, or the first row of a file with none, has a mark.
    """
    marks = _count_marks(lines(), dialect, quoted_top)
    # MySQL quotes every text and doubles its backslashes. So does any other writer, if the text has them in pairs.
    if marks["pairs"] and marks["quoted"] * 2 > marks["lines"] and not (marks["singles"] or marks["doubled"]):
        raise JobError(
            f"{label} is ambiguous: its backslashes all come in pairs, each of which could stand for one.\n"
            "Add `quoting: backslash` beside the table's path in the job if it does, and else `quoting: doubled`."
        )
    candidates = _candidates(marks, dialect.delimiter)
    readings: dict[str, tuple[int, int]] = {}
    for quoting in candidates if len(candidates) > 1 else ():
        fewest = min((ragged for ragged, _ in readings.values()), default=float("inf"))
        if reading := _read(lines(), replace(dialect, quoting=quoting), width, fewest):
            readings[quoting] = reading
    best = {quoting: rows for quoting, (ragged, rows) in readings.items() if ragged == min(readings.values())[0]}
    first = next(iter(best), "doubled")
    # Two bare marks may be the ends of one cell in quotes. More than that speak for themselves.
    if len(set(best.values())) > 1 and not (first == "none" and marks["bare"] > 2):
        counts = " and ".join(f"{rows:,} with `quoting: {quoting}`" for quoting, rows in sorted(best.items()))
        raise JobError(
            f"{label} is ambiguous: its quotation marks can be read in several ways, and its rows number {counts}.\n"
            "Add the right one beside the table's path in the job. With `none`, a mark is a letter like any other."
        )
    if first == "escaped" and not (marks["blanks"] or marks["escapes"]):
        log.warning(r"%s is read as a database's dump, with \n for a line end. `quoting: none` keeps it.", label)
    return first


def _candidates(marks: Counter[str], delimiter: str) -> list[str]:
    """The ways of quoting that the file gives some sign of, with the likeliest first."""
    # A file with more cells in quotes than with bare marks in them does quote its cells.
    unquoted = marks["bare"] >= marks["quoted"]
    # A database's dump writes a blank as \N, and has no backslash that escapes nothing.
    is_dump = (marks["pairs"] or marks["controls"]) and not marks["strays"] and (delimiter == "\t" or marks["blanks"])
    # JSON in a cell has both kinds of mark, and its backslashes are its own.
    may_escape = unquoted and not (marks["escaped marks"] and marks["plain marks"])
    signs = [
        ("escaped", may_escape and is_dump),
        ("backslash", marks["opened"] and (marks["escapes"] or (is_dump and marks["blanks"]))),
        ("escaped", may_escape and marks["escapes"]),
        # Programs that double their marks put quotes round every cell that has one. People who edit a CSV file don't.
        ("none", unquoted and marks["bare"] and delimiter == "\t"),
        ("doubled", True),
        ("none", unquoted and marks["bare"]),
    ]
    return list(dict.fromkeys(quoting for quoting, sign in signs if sign))


def _read(lines: Iterable[str], dialect: Dialect, width: int, most_ragged: float) -> tuple[int, int] | None:
    """How many rows are ragged, and how many there are. None if too many are, or a mark is out of place."""
    ragged = rows = 0
    try:
        for row in dialect.split(lines, strict=True):
            rows += 1
            ragged += len(row) != width and any(row)
            if ragged > most_ragged:
                return None
    except csv.Error:
        return None
    return ragged, rows


def _count_marks(lines: Iterable[str], dialect: Dialect, quoted_top: bool) -> Counter[str]:
    """Counts the cells that are wholly in quotes, the others that hold a mark, and the lines with backslashes."""
    marks: Counter[str] = Counter()
    delimiter, quote, edge = dialect.delimiter, dialect.quote, re.escape(dialect.delimiter)
    # These are sought in a line without its pairs of backslashes.
    signs = {"singles": r"\\", "controls": r"\\[nt]", "blanks": rf"\\N({edge}|\s)", "escaped marks": rf"\\{quote}"}
    signs |= {"escapes": rf"\\({quote}|{edge}|\r?\n)", "plain marks": rf"(?<!\\){quote}"}
    signs["strays"] = rf"\\(?![nrtN0Z{quote}\r\n]|{edge}|[bfv](?![a-z]))|\b[A-Za-z]:\\[nrtN0]"
    # A TSV writer that quotes needlessly does so from the header on. Otherwise such marks may be text.
    needless_count = delimiter != "\t" or quoted_top
    for line in lines:
        marks["lines"] += 1
        if "\\" in line:
            marks["pairs"] += "\\\\" in line
            marks.update(sign for sign, pattern in signs.items() if re.search(pattern, line.replace("\\\\", "_")))
        for cell in (cell.strip() for cell in line.split(delimiter) if quote in cell) if quote in line else ():
            marks["opened"] += cell[0] == quote
            marks["doubled"] += quote * 2 in cell[1:]
            if len(cell) > 1 and cell[0] == cell[-1] == quote:
                marks["quoted"] += needless_count or quote * 2 in cell
            # Between commas, a lone opening mark is more likely a mistake, or the end of a file that was cut short.
            elif delimiter not in ",;" or cell.rfind(quote) > 0:
                marks["bare"] += 1
    return marks
