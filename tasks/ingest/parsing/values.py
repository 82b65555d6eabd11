"""Reads values as the kind that a job needs, whether they come from a table, a job file or a query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.tables import Kind
from nearkin.tasks.common.arrays import from_lists, nulls, starts_of, to_numpy
from nearkin.tasks.ingest.cells import (
    blanked,
    each_distinct,
    is_date,
    is_list,
    is_number,
    may_begin_with,
    plain,
    spelled,
    trimmed,
)
from nearkin.tasks.ingest.parsing.dates import MOMENT, TIME_OF_DAY, YEARS_FROM, parse_date, parse_time, plain_dates
from nearkin.tasks.ingest.parsing.lists import plain_points, vector_parts
from nearkin.tasks.ingest.parsing.numbers import SIGNED, number_in, plain_numbers

BOOLEAN_WORDS = [("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("1", "0"), ("1.0", "0.0")]
_BOOLEANS = {word: word == pair[0] for pair in BOOLEAN_WORDS for word in pair}
# Blank among numbers, dates and booleans. Among categories they are values: NA is Namibia.
_NO_VALUE = ("na", "n/a", "#n/a", "nan", "nat", "null", "<na>", "\\n")
# The open end of an interval.
_OPEN = ["inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞", "9999-12-31"]
_OPEN += ["present", "current", "ongoing", "now"]
_IMPOSSIBLE = {None: r"^-?\d*[.,]", ".": r"^-?\d*,(\d\d?|\d{4,})$", ",": r"^-?\d*\.(\d\d?|\d{4,})$"}
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# In seconds from 1970, the start of the years 1 and 10,000.
_FIRST_MOMENT, _LAST_MOMENT = -62_135_596_800.0, 253_402_300_800.0


@dataclass(frozen=True)
class Style:
    """How a column writes its numbers and dates."""

    decimal: str | None = "."
    date_order: str | None = "either"
    unit: str | None = None
    """Its currency or per cent sign. None allows any."""
    years_from: int = YEARS_FROM


def read_values(values: pa.Array, kind: Kind, blanks: Sequence[str] = (), style: Style | None = None) -> pa.Array:
    """The values as `kind`: null where one is blank or is not of that kind."""
    return converted(present(values, kind, blanks, style), kind, style)


def present(values: pa.Array, kind: Kind, blanks: Sequence[str] = (), style: Style | None = None) -> pa.Array:
    """The values in their own type, but null where one is blank. What `converted` then makes null is a fault."""
    values = plain(values)
    if values.type == pa.string():
        texts = trimmed(values)
        words = [blank.strip().lower() for blank in blanks]
        if kind not in ("id", "text", "list", "any") and may_begin_with(texts, b"nN#<\\"):
            words += _NO_VALUE
        words += {"endpoint": _OPEN, "vector": ("[]", "{}"), "point": ("point empty", "[]", "{}")}.get(kind, ())
        if words:
            texts = blanked(texts, pc.is_in(pc.utf8_lower(texts), pa.array(words, pa.string())))
        if kind == "number" and blanks:
            texts = blanked(texts, _among(_numbers(texts, style or Style()), blanks, "number"))
        # An id keeps its spaces, so that it still joins with the table that it came from.
        return blanked(values, texts.is_null()) if kind == "id" else texts
    if pa.types.is_floating(values.type):
        values = blanked(values, pc.invert(pc.is_finite(values)) if kind == "endpoint" else pc.is_nan(values))
    elif kind == "endpoint" and is_date(values.type):
        values = blanked(values, _beyond(values, _FIRST_MOMENT + 86_400, _LAST_MOMENT - 86_400))
    elif kind in ("vector", "point") and is_list(values.type):
        values = blanked(values, pc.equal(pc.list_value_length(values), 0))
    if blanks and not pa.types.is_nested(values.type):
        own: Kind = "number" if is_number(values.type) else "date" if is_date(values.type) else "text"
        values = blanked(values, _among(converted(values, own), blanks, own))
    return values


def converted(values: pa.Array, kind: Kind, style: Style | None = None) -> pa.Array:
    """Values that are `present` as `kind`, or null."""
    if kind == "any" or (kind == "list" and is_list(values.type) and not pa.types.is_nested(values.type.value_type)):
        return values
    if kind in ("id", "text", "list"):
        return spelled(values)
    return _READERS[kind](values, style or Style())


def _among(values: pa.Array, blanks: Sequence[str], kind: Kind) -> pa.Array:
    return pc.is_in(values, read_values(pa.array(blanks, pa.string()), kind).drop_null())


def _numbers(values: pa.Array, style: Style) -> pa.Array:
    if pa.types.is_duration(values.type) or pa.types.is_time(values.type):
        return pc.divide(_ticks(values), float(_TICKS_A_SECOND[values.type.unit]))
    if values.type == pa.month_day_nano_interval():
        return pa.array(
            [v and (v.months * 30 + v.days) * 86_400 + v.nanoseconds / 1e9 for v in values.to_pylist()], "f8"
        )
    if values.type == pa.float32():
        # By way of its shortest spelling, 9.99 stays 9.99 and does not become 9.989999771118164.
        values = values.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_decimal(values.type) or not (is_number(values.type) or values.type == pa.bool_()):
        style = style if values.type == pa.string() else Style()
        texts = spelled(values)
        values = plain_numbers(texts, style.decimal) if style.unit not in SIGNED else None
        if values is None:
            # Most texts in the other decimal mark are ruled out at once, as every column is tried with each.
            texts = blanked(texts, pc.match_substring_regex(texts, _IMPOSSIBLE[style.decimal]))
            values = each_distinct(texts, lambda text: number_in(text, style.decimal, style.unit), pa.float64())
    numbers = values.cast(pa.float64(), safe=False)
    return blanked(numbers, pc.invert(pc.is_finite(numbers)))


def _dates(values: pa.Array, style: Style) -> pa.Array:
    if is_date(values.type):
        return blanked(values, _beyond(values, _FIRST_MOMENT, _LAST_MOMENT)).cast(MOMENT, safe=False)
    texts = spelled(values)
    dates = plain_dates(texts)
    if dates is None:
        return each_distinct(texts, lambda text: parse_date(text, style.date_order, style.years_from), MOMENT)
    return dates


def _ticks(values: pa.Array) -> pa.Array:
    return values.view(pa.int32() if values.type.bit_width == 32 else pa.int64()).cast(pa.float64(), safe=False)


def _beyond(dates: pa.Array, first: float, last: float) -> pa.Array:
    """Whether each date is outside these seconds from 1970. Databases store infinity as the largest count."""
    rate = 1 / 86_400 if dates.type == pa.date32() else _TICKS_A_SECOND[getattr(dates.type, "unit", "ms")]
    ticks, largest = _ticks(dates), 2.0**63 - 2048
    return pc.or_(pc.less(ticks, max(first * rate, -largest)), pc.greater_equal(ticks, min(last * rate, largest)))


def times_of_day(values: pa.Array, _: Style | None = None) -> pa.Array:
    if pa.types.is_time(values.type):
        return values.cast(TIME_OF_DAY, safe=False)
    return each_distinct(spelled(values), parse_time, pa.int64()).view(TIME_OF_DAY)


def _endpoints(values: pa.Array, style: Style) -> pa.Array:
    """Times of day, dates or numbers, whichever most of the values are."""
    if is_date(values.type):
        return _dates(values, style)
    if pa.types.is_time(values.type):
        return times_of_day(values)
    if values.type != pa.string() or values.null_count == len(values):
        return _numbers(values, style)
    sample = values.drop_null()[:100]
    return min((times_of_day, _dates, _numbers), key=lambda read: read(sample, style).null_count)(values, style)


def _booleans(values: pa.Array, _: Style) -> pa.Array:
    if values.type == pa.bool_():
        return values
    return each_distinct(spelled(values), lambda text: _BOOLEANS.get(text.lower()), pa.bool_())


def _vectors(values: pa.Array, _: Style) -> pa.Array:
    if not is_list(values.type):
        values = vector_parts(spelled(values))
    parts = values.flatten()
    parts = parts.cast(pa.float32()) if parts.type == pa.float16() else plain(parts)
    numbers = parts if parts.type == pa.float32() else _numbers(parts, Style())
    bounds = starts_of(to_numpy(pc.list_value_length(values)))
    absent = nulls(values).copy()
    finite = pc.is_finite(numbers)
    if finite.true_count < len(numbers):
        absent[np.searchsorted(bounds, np.flatnonzero(~np.array(finite.fill_null(False))), "right") - 1] = True
    elif values.type == pa.list_(numbers.type):
        return values
    vectors = pa.ListArray.from_arrays(pa.array(bounds, pa.int32()), numbers)
    return blanked(vectors, pa.array(absent))


def _points(values: pa.Array, style: Style) -> pa.Array:
    """Each as a list of its latitude and longitude."""
    if isinstance(values, pa.ExtensionArray):
        values = plain(values.storage)
    if not is_list(values.type):
        if values.type != pa.string():
            cells = values.to_pylist()
            values = pa.array([c.hex() if isinstance(c, bytes) else (c and str(c)) or None for c in cells], pa.string())
        values = plain_points(values)
    pairs = _vectors(values, style)
    pairs = blanked(pairs, pc.not_equal(pc.list_value_length(pairs), 2))
    starts, numbers = from_lists(pairs)
    return pa.ListArray.from_arrays(pa.array(starts, pa.int32()), _numbers(numbers, style), mask=pairs.is_null())


_READERS: dict[Kind, Callable[[pa.Array, Style], pa.Array]] = {
    "number": _numbers,
    "date": _dates,
    "boolean": _booleans,
    "vector": _vectors,
    "point": _points,
    "endpoint": _endpoints,
}
