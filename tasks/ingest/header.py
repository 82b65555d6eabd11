"""Finds the header among a file's first rows."""

import logging
import re
from collections.abc import Collection, Sequence
from itertools import zip_longest

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import listed
from nearkin.tasks.ingest.parsing.dates import parse_date
from nearkin.tasks.ingest.parsing.numbers import parse_number
from nearkin.tasks.ingest.sheet import folded

log = logging.getLogger(__name__)
HEADER_WITHIN = 50
_LONGEST_NAME = 1000
Row = Sequence[str]
_NO_UNIT = re.compile(r"[-–—?.]*|n/?a|nan|null|none|unknown|#.*|\\N", re.IGNORECASE)
_USUAL_NAME = re.compile(r"(?i)^$|(\b|_)(id|name|title|text|user|item|category|label|type|description|tags)(\b|_)")


class NoHeader(JobError):
    """A file whose first row is data. `header:` gives it names."""

    def __init__(self, fault: str, width: int = 0) -> None:
        super().__init__(fault)
        self.width = width


def matches(row: Row, wanted: Collection[str]) -> int:
    """How many of the wanted names, which are folded, the row holds."""
    return len({folded(cell) for cell in row if len(cell) < _LONGEST_NAME}.intersection(wanted)) if wanted else 0


def is_number(cell: str) -> bool:
    return _number(cell) is not None


def _number(cell: str) -> float | None:
    parsed = parse_number(cell, ".") or parse_number(cell, ",")
    return parsed[0] if parsed else None


def find_header(rows: Sequence[Row], wanted: Collection[str], spec: Input, label: str) -> tuple[list[str], int]:
    """The column names, and how many rows stand above the data: titles, notes, the header and a row of units."""
    rows = [[cell.strip() for cell in row] for row in rows]
    if not any(map(any, rows)):
        raise JobError.without_data(f"{label} is empty. It needs a header and at least one row.")
    if spec.header:
        return list(spec.header), _rows_above_data(rows, spec.header, label)
    if spec.header_row and not any(map(any, rows[spec.header_row - 1 : spec.header_row])):
        raise JobError(f"{label}: header_row is {spec.header_row}, but that row is empty. Correct it in the job.")
    index = spec.header_row - 1 if spec.header_row else _likeliest(rows, wanted)
    header, below = rows[index], [row for row in rows[index + 1 :] if any(row)]
    is_guessed = not (spec.header_row or matches(header, wanted))
    if is_guessed and _is_data(header, below):
        raise NoHeader(
            f"{label}: row {index + 1} should be the header, but looks like the rows below it. Beside the table's path "
            f"in the job, name the {len(header)} columns, as in `header: [user, item, rating]`, or add "
            f"`header_row: {index + 1}` if these are the names.",
            len(header),
        )
    if is_guessed and below and not _shows_names(header, below):
        log.warning(
            "%s: row %d (%s) is taken as the header, though it could be a row like the others. If it is one, "
            "name the columns with `header`.",
            *(label, index + 1, listed(header, 5)),
        )
    if below[1:] and below[0] is rows[index + 1] and _is_units(below[0], below[1:]):
        units = listed([cell for cell in below[0] if cell], 5)
        log.warning("%s: row %d holds units (%s), and is taken as part of the header.", label, index + 2, units)
        index += 1
    return list(header), index + 1


def _is_note(row: Row, width: int) -> bool:
    """A comment may hold a delimiter by chance, but a header's first name may be "#" too."""
    return bool(row) and row[0].startswith(("# ", "sep=")) and len(row) != width


def _likeliest(rows: Sequence[Row], wanted: Collection[str]) -> int:
    """The row with most of the wanted names, else the first that is about as full as any."""
    filled = [0 if _is_note(row, len(rows[-1])) else sum(map(bool, row)) for row in rows]
    # The header of a wide sheet may lack its corner, and any header the names of a few columns.
    enough = max(min(max(filled), 2), max(filled) * 0.6)
    first = max(range(len(rows)), key=lambda index: (matches(rows[index], wanted), filled[index] >= enough))
    # In a narrow table, a row of group names or `Author,Ann` is nearly as full as the header that follows it.
    fuller = next((index for index in range(first, min(first + 10, len(rows))) if filled[index] > filled[first]), None)
    if fuller is None or matches(rows[first], wanted) > matches(rows[fuller], wanted):
        return first
    above_numbers = [top for top, cells in _columns(rows[fuller], rows[fuller + 1 :]) if _mostly_numbers(cells)]
    is_header = above_numbers and not any(is_number(top) or _NO_UNIT.fullmatch(top) for top in above_numbers)
    return fuller if is_header and rows[first][0] and not any(map(is_number, rows[fuller])) else first


def _rows_above_data(rows: Sequence[Row], names: Row, label: str) -> int:
    """In a file whose names the job gives: notes, and a row with those very names."""
    start = next((n for n, row in enumerate(rows) if any(row) and not _is_note(row, len(names))), 0)
    if not any(len(row) >= len(names) and not any(row[len(names) :]) for row in rows[start:] if any(row)):
        raise JobError(f"{label} has {len(rows[start])} columns, but `header` names {len(names)}. Name each of them.")
    return start + (list(map(folded, rows[start])) == list(map(folded, names)))


def _columns(row: Row, below: Sequence[Row]) -> list[tuple[str, list[str]]]:
    """Each of the row's first cells, with the values under it."""
    columns = zip_longest(*(cells[:50] for cells in (row, *below)), fillvalue="")
    return [(top, [cell for cell in cells if not _NO_UNIT.fullmatch(cell)]) for top, *cells in columns]


def _mostly_numbers(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells[:10])) > len(cells[:10]) * 0.75


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """True if the row is like those below it. A wide sheet's header may have numbers too, such as years or item ids."""
    if list(row) == list(map(str, range(len(row)))) or not row[0]:
        return False  # pandas names columns 0, 1, 2, and gives its row numbers no name.
    if all(map(is_number, row)):
        return True
    columns = _columns(row, [other for other in below if other != row])
    numeric = [(top, cells) for top, cells in columns if top and _mostly_numbers(cells)]
    if not all(is_number(top) or _NO_UNIT.fullmatch(top) for top, _ in numeric):
        return False
    if any(top and not is_number(top) and _belongs(top, cells) for top, cells in columns):
        return True
    tops = [top for top, _ in numeric if is_number(top)]
    could_be_names = len(set(tops)) == len(tops) > 1 and all(map(str.isdigit, tops)) and not is_number(row[0])
    among = [_is_among(top, cells) for top, cells in numeric if is_number(top)]
    if could_be_names and len(tops) == len(columns) - 1:
        is_wide = len(tops) > 3 or tops == sorted(tops, key=int) or re.fullmatch("user|name|.*id", folded(row[0]))
        return all(among) and not is_wide
    return any(among)


def _shows_names(row: Row, below: Sequence[Row]) -> bool:
    """True if some cell of the row is a usual name, is blank, or differs from all below it in having digits or none."""
    return any(
        _USUAL_NAME.search(top) or {bool(re.search(r"\d", cell)) for cell in cells} == {not re.search(r"\d", top)}
        for top, cells in _columns(row, below)
    )


def _belongs(top: str, cells: Sequence[str]) -> bool:
    """True for a text that recurs below, differs from one there only in its digits, or is a date above dates."""
    if not re.search(r"\d", top):
        # A form's export writes a ticked box as the column's own name.
        return top in cells and len(set(cells)) > 1
    shapes = {re.sub(r"\d+", "0", cell) for cell in cells}
    return re.sub(r"\d+", "0", top) in shapes or all(parse_date(c, "either") for c in (top, "".join(cells[:1])))


def _is_among(top: str, cells: Sequence[str]) -> bool:
    """True for a number of about the size of those below it."""
    sizes = [abs(number) for number in map(_number, cells) if number is not None]
    size = abs(_number(top) or 0)
    if re.fullmatch(r"(19|20)\d\d", top):
        return min(sizes) >= 1800 and max(sizes) <= 2100
    return min(sizes) / 10 - 1 <= size <= max(sizes) * 10 + 1


def _is_units(row: Row, below: Sequence[Row]) -> bool:
    """True for a row that says nothing but in words above numbers, such as `kg`, or in brackets."""
    if any(is_number(cell) or re.search(r"\b\d+$", cell) for cell in row):
        return False
    words = [(top, cells) for top, cells in _columns(row, below) if not _NO_UNIT.fullmatch(top)]
    above_numbers = [top not in cells and _mostly_numbers(cells) for top, cells in words]
    in_brackets = [bool(re.fullmatch(r"(?i)\(.*\)|\[.*\]|units?:?", top)) for top, _ in words]
    if not words:
        return bool(re.fullmatch("-+", "".join(row)))
    return any(above_numbers) and all(map(max, above_numbers, in_brackets))
