"""Finds the columns of one table that belong together: a place, an interval, or a path and its parts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import nulls
from nearkin.tasks.ingest.cells import is_number
from nearkin.tasks.ingest.parsing.numbers import signed_degrees
from nearkin.tasks.ingest.parsing.values import present, read_values
from nearkin.tasks.neighbours.attributes.numeric import halves
from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.profile import Column

_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}
STARTS = {"min", "minimum", "from", "start", "starts", "begin", "earliest", "lower", "opens", "open", "opening"}
ENDS = {
    "max",
    "maximum",
    "to",
    "until",
    "till",
    "end",
    "ends",
    "finish",
    "latest",
    "upper",
    "closes",
    "close",
    "closing",
}
_TAXON = (
    r"(.* )?((sub ?)?(category|class|genre|group|type)|department|family|aisle|section|sector|industry)( ?\d| name)?"
)


def combine(guesses: list[Guess]) -> list[Guess]:
    """The guesses for one table's columns, with one in place of each pair that is a place or an interval."""
    for first, second, stem in _pairs(guesses, _LATITUDE, _LONGITUDE):
        if _are_degrees(first, "NS", 90) and _are_degrees(second, "EW", 180):
            keys = {"type": "location", "lat": first.name, "lon": second.name}
            guesses = _joined(guesses, Guess(stem or "place", [first, second], keys))
    usable = [g for g in guesses if len(g.columns) == 1 and not (g.identifies or g.type in ("categorical", "boolean"))]
    written = [g for g in guesses if _is_clock(g.columns[0]) or _has_open_ends(g.columns[0])]
    for first, second, stem in _pairs([*usable, *written], STARTS, ENDS):
        if interval := _interval(first, second):
            name = stem if stem not in ("", "date", "time", "at") else "period"
            guesses = _joined(guesses, Guess(name, [first, second], interval, "two ends of a range"))
    return [_unless_in_a_path(guess, guesses) for guess in guesses]


def _are_degrees(column: Column, hemispheres: str, most: int) -> bool:
    if column.is_text:
        degrees = read_values(signed_degrees(column.read("text").drop_null(), hemispheres), "number")
        return bool(pc.less_equal(pc.abs(degrees), most).true_count == len(degrees))
    return is_number(column.type) and -most <= column.low <= column.high <= most


def _pairs(guesses: list[Guess], firsts: set[str], seconds: set[str]) -> list[tuple[Column, Column, str]]:
    """Columns whose names differ only in a word of `firsts` and one of `seconds`, with the rest of that name."""
    columns = [guess.columns[0] for guess in guesses if len(guess.columns) == 1 and guess.columns[0].filled]
    stems = [
        {"_".join(word for word in c.words if word not in words): c for c in columns if words & set(c.words)}
        for words in (firsts, seconds)
    ]
    return [
        (first, stems[1][stem], stem) for stem, first in stems[0].items() if stems[1].get(stem) not in (None, first)
    ]


def _joined(guesses: list[Guess], joint: Guess) -> list[Guess]:
    """With `joint` in the place of the guesses for its columns."""
    return [
        joint if guess.columns == joint.columns[:1] else guess
        for guess in guesses
        if guess.columns != joint.columns[1:]
    ]


def _is_clock(column: Column) -> bool:
    return pa.types.is_time(column.type) or column.share(r"(?i)^\d\d?(:\d\d){1,2}( ?[ap]m)?$|^\d\d? ?[ap]m$") > 0.9


def _has_open_ends(column: Column) -> bool:
    """Whether it has words such as `present`, which may be most of its values."""
    return column.is_text and present(column.sample, "endpoint").null_count > present(column.sample, "date").null_count


def _interval(start: Column, end: Column) -> dict[str, object] | None:
    """The attribute's keys, if the columns hold one kind of value and no row ends before it starts."""
    if not all(column.kind or _is_clock(column) or _has_open_ends(column) for column in (start, end)):
        return None
    if any(column.written and column.written.doubt for column in (start, end)):
        return None
    starts, ends = start.read("endpoint"), end.read("endpoint")
    for column, values in ((start, starts), (end, ends)):
        if values.null_count > present(column.read("any"), "endpoint").null_count:
            return None
    names = [start.name, end.name]
    keys: dict[str, object] = {"type": "interval", "source": names, "target": names}
    if starts.type != ends.type or (start.named(".*open.*") and is_number(starts.type)):  # a share's opening price
        return None
    low, high = np.where(nulls(starts), -np.inf, halves(starts)), np.where(nulls(ends), np.inf, halves(ends))
    if (high < low).any() and not pa.types.is_time(starts.type):
        return None
    # Where many intervals overlap, the gaps between them are mostly 0 and tell few apart.
    others = np.random.default_rng(0).permutation(len(low))
    return keys | ({"measure": "jaccard"} if np.mean((low < high[others]) & (low[others] < high)) > 0.3 else {})


def _unless_in_a_path(guess: Guess, guesses: list[Guess]) -> Guess:
    """A column that repeats one level of a path would count twice."""
    column = guess.columns[0]
    if guess.used and guess.type in ("categorical", "text") and column.is_text:
        for path in (other for other in guesses if other.used and other.type == "hierarchy"):
            rows = zip(column.sample.to_pylist(), path.columns[0].sample.to_pylist(), strict=False)
            separator = path.keys["separator"]
            inside = [own in map(str.strip, (text or "").split(separator)) for own, text in rows if own]
            if sum(inside) >= len(inside) * 0.95:
                return guess.left_out(f"{quoted(path.name)} already holds it")
    return guess


def taxonomy(guesses: list[Guess]) -> list[Guess]:
    """The categories, from coarse to fine, that are the levels of one taxonomy, if two or more are."""
    found = [g for g in guesses if g.used and g.type == "categorical" and g.columns[0].named(_TAXON)]
    levels: list[Guess] = []
    for guess in sorted(found, key=lambda guess: guess.columns[0].distinct):
        if not levels or _lies_under(guess.columns[0], levels[-1].columns[0]):
            levels.append(guess)
        elif len(levels) == 1:
            levels = [guess]
    return levels if len(levels) > 1 else []


def _lies_under(fine: Column, coarse: Column) -> bool:
    """Whether the finer value nearly always settles the coarser."""
    pairs = set(zip(fine.sample.to_pylist(), coarse.sample.to_pylist(), strict=False))
    return fine.distinct > coarse.distinct > 1 and len(pairs) <= 1.2 * len({own for own, _ in pairs})
