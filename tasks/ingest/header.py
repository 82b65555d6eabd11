"""Finds the header among a file's first rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.ingest.log import log
from nearkin.tasks.ingest.names import stored_names, unnamed
from nearkin.tasks.ingest.parsing.dates import parse_date
from nearkin.tasks.ingest.parsing.numbers import parse_number
from nearkin.tasks.ingest.sheet import folded

HEADER_WITHIN = 50
_LONGEST_NAME = 1000
Row = Sequence[str]
_NO_UNIT = re.compile(r"[-–—?.]*|n/?a|nan|null|none|unknown|#.*|\\N", re.IGNORECASE)
_USUAL_NAME = re.compile(
    r"(?i)^$|\b(id|name|title|text|user|item|category|label|type|description|tag|product|brand|colou?r|genre|artist"
    r"|author|city|country|address|question|answer|word|source|target)s?\b"
)


class NoHeader(JobError):
    """A file with no one row that names its columns. `keys` are those that would give it names."""

    def __init__(self, fault: str, **keys: object) -> None:
        super().__init__(fault)
        self.keys = keys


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
        return list(spec.header), _rows_above_data(rows, spec.header, label, spec.header_row)
    if spec.header_row and not any(map(any, rows[spec.header_row - 1 : spec.header_row])):
        raise JobError(f"{label}: header_row is {spec.header_row}, but that row is empty. Correct it in the job.")
    if not spec.header_row and (levels := _levels(rows)):
        raise _needs_names(f"{label} has a header of several rows, as a pandas MultiIndex does", levels, len(levels))
    index = spec.header_row - 1 if spec.header_row else _likeliest(rows, wanted)
    header, below = rows[index], [row for row in rows[index + 1 :] if any(row)]
    is_guessed = not (spec.header_row or matches(header, wanted))
    if is_guessed and _is_data(header, below):
        raise NoHeader(
            f"{label}: row {index + 1} should be the header, but looks like the rows below it. Beside the table's path "
            f"in the job, name the {len(header)} columns, as in `header: [user, item, rating]`, or add "
            f"`header_row: {index + 1}` if these are the names.",
            header=list(map(unnamed, range(len(header)))),
        )
    end = index + 1 + bool(below[1:] and below[0] is rows[index + 1] and _is_units(below[0], below[1:]))
    names = [name.lower() for name in header if name]
    if not wanted and (repeated := [name for name, count in Counter(names).items() if count > 1]):
        raise _needs_names(f"{label}: {quoted(repeated[0])} heads more than one column", rows[index:end], end)
    if is_guessed and below and not any(_is_name(top, cells) for top, cells in _columns(header, below)):
        remedy = "If it is a row like the others, name the columns with `header`."
        log.warning("%s: row %d (%s) is taken as the header. %s", label, index + 1, listed(header, 5), remedy)
    if end > index + 1:
        units = listed([cell for cell in below[0] if cell], 5)
        log.warning("%s: row %d holds units (%s), and is taken as part of the header.", label, end, units)
    return list(header), end


def _levels(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows in which pandas writes a header's levels, with a blank corner, and then the index's names alone."""
    corner = next((place for place, cell in enumerate(rows[0]) if cell), 0)
    for depth, row in enumerate(rows[2:4], 2):
        if corner and row[corner:] and all(row[:corner]) and not any(row[corner:]) and not is_number(row[0]):
            levels = [[""] * corner + _across(level[corner:]) for level in rows[:depth]]
            groups = [name for name, below in zip(levels[0], rows[1], strict=False) if name and below]
            if len(set(groups)) < len(groups) or (groups and not rows[1][0]):
                return [*levels, row]
    return []


def _across(names: Row) -> list[str]:
    """In a workbook, a name that is merged across several columns stands in the first."""
    last = ""
    return [last := name or last for name in names]


def _needs_names(fault: str, rows: Sequence[Row], end: int) -> NoHeader:
    names = stored_names([" ".join(cells).strip() for cells in zip_longest(*rows, fillvalue="")], {})
    keys = f"`header: [{listed(names, 20)}]` and `header_row: {end}`"
    return NoHeader(f"{fault}.\nAdd {keys} beside the table's path in the job.", header=names, header_row=end)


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


def _rows_above_data(rows: Sequence[Row], names: Row, label: str, header_row: int | None) -> int:
    """In a file whose names the job gives: notes and a row with those very names, unless it says how many."""
    start = next((n for n, row in enumerate(rows) if any(row) and not _is_note(row, len(names))), 0)
    if not any(len(row) >= len(names) and not any(row[len(names) :]) for row in rows[start:] if any(row)):
        raise JobError(f"{label} has {len(rows[start])} columns, but `header` names {len(names)}. Name each of them.")
    return header_row or start + (list(map(folded, rows[start])) == list(map(folded, names)))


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


def _is_name(top: str, cells: Sequence[str]) -> bool:
    """True for a usual name, one above a few recurring values, and one without a trait that all below it have."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", top)
    if (_USUAL_NAME.search(words) and len(words.split()) < 4) or len(cells) > 4 * len(set(cells)):
        return True
    traits = (r"\d", r"^\D*$", r"\w \w", "^[A-Z]")
    return any(not re.search(trait, top) and all(re.search(trait, cell) for cell in cells) for trait in traits)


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
    """True for a row with a unit such as `kg` above numbers, or with words only above numbers and in brackets."""
    if any(is_number(cell) or re.search(r"\b\d+$", cell) for cell in row):
        return False
    words = [(top, cells) for top, cells in _columns(row, below) if not _NO_UNIT.fullmatch(top)]
    units = {top for top, cells in words if top not in cells and _mostly_numbers(cells)}
    if any(is_number(f"1 {unit}") for unit in units):
        return True
    is_plain = all(top in units or re.fullmatch(r"(?i)\(.*\)|\[.*\]|units?:?", top) for top, _ in words)
    return is_plain and bool(units or re.fullmatch("-+", "".join(row)))
