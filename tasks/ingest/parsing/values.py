"""Reads values as the kind that a job needs, whether they come from a table, a job file or a query."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.tables import Kind
from nearkin.tasks.common.arrays import nulls, starts_of, to_numpy
from nearkin.tasks.ingest.cells import blanked, each_distinct, is_list, is_number, plain, spelled, trimmed
from nearkin.tasks.ingest.parsing.dates import MOMENT, parse_date, plain_dates
from nearkin.tasks.ingest.parsing.numbers import number_in, plain_numbers

BOOLEAN_WORDS = [("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("1", "0"), ("1.0", "0.0")]
_BOOLEANS = {word: word == pair[0] for pair in BOOLEAN_WORDS for word in pair}
# Blank among numbers, dates and booleans. Among categories they are values: NA is Namibia.
_NO_VALUE = ("na", "n/a", "#n/a", "nan", "nat", "null")


@dataclass(frozen=True)
class Style:
    """How a column writes its numbers and dates."""

    decimal: str | None = "."
    date_order: str | None = "either"
    unit: str | None = None
    """Its currency or per cent sign. None allows any."""


def read_values(values: pa.Array, kind: Kind, blanks: Sequence[str] = (), style: Style | None = None) -> pa.Array:
    """The values as `kind`: null where one is blank or is not of that kind."""
    return converted(present(values, kind, blanks, style), kind, style)


def present(values: pa.Array, kind: Kind, blanks: Sequence[str] = (), style: Style | None = None) -> pa.Array:
    """The values in their own type, but null where one is blank. What `converted` then makes null is a fault."""
    values = plain(values)
    if values.type == pa.string():
        texts = trimmed(values)
        words = [blank.strip().lower() for blank in blanks]
        if kind not in ("id", "text", "list", "any") and pc.any(pc.match_substring_regex(texts, "^[nN#]")).as_py():
            words += _NO_VALUE
        if words:
            texts = blanked(texts, pc.is_in(pc.utf8_lower(texts), pa.array(words, pa.string())))
        if kind == "number" and blanks:
            texts = blanked(texts, _among(_numbers(texts, style or Style()), blanks, "number"))
        # An id keeps its spaces, so that it still joins with the table that it came from.
        return blanked(values, texts.is_null()) if kind == "id" else texts
    if pa.types.is_floating(values.type):
        values = blanked(values, pc.is_nan(values))
    elif kind == "vector" and is_list(values.type):
        values = blanked(values, pc.equal(pc.list_value_length(values), 0))
    if blanks and not pa.types.is_nested(values.type):
        own: Kind = "number" if is_number(values.type) else "date" if pa.types.is_temporal(values.type) else "text"
        values = blanked(values, _among(converted(values, own), blanks, own))
    return values


def converted(values: pa.Array, kind: Kind, style: Style | None = None) -> pa.Array:
    """Values that are `present` as `kind`, or null."""
    if kind == "any" or (kind == "list" and is_list(values.type) and not pa.types.is_nested(values.type.value_type)):
        return values
    if kind in ("id", "text", "list"):
        return spelled(values)
    return {"number": _numbers, "date": _dates, "boolean": _booleans, "vector": _vectors}[kind](
        values, style or Style()
    )


def _among(values: pa.Array, blanks: Sequence[str], kind: Kind) -> pa.Array:
    return pc.is_in(values, read_values(pa.array(blanks, pa.string()), kind).drop_null())


def _numbers(values: pa.Array, style: Style) -> pa.Array:
    if pa.types.is_decimal(values.type) or not (is_number(values.type) or values.type == pa.bool_()):
        style = style if values.type == pa.string() else Style()
        texts = spelled(values)
        values = plain_numbers(texts, style.decimal) if style.unit != "%" else None
        if values is None:
            values = each_distinct(texts, lambda text: number_in(text, style.decimal, style.unit), pa.float64())
    numbers = values.cast(pa.float64(), safe=False)
    return blanked(numbers, pc.invert(pc.is_finite(numbers)))


def _dates(values: pa.Array, style: Style) -> pa.Array:
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return values.cast(MOMENT, safe=False)
    texts = spelled(values)
    dates = plain_dates(texts)
    return each_distinct(texts, lambda text: parse_date(text, style.date_order), MOMENT) if dates is None else dates


def _booleans(values: pa.Array, _: Style) -> pa.Array:
    if values.type == pa.bool_():
        return values
    return each_distinct(spelled(values), lambda text: _BOOLEANS.get(text.lower()), pa.bool_())


def _vectors(values: pa.Array, _: Style) -> pa.Array:
    if not is_list(values.type):
        inside = trimmed(pc.utf8_trim(spelled(values), "[](){}"))
        values = pc.ascii_split_whitespace(pc.replace_substring(inside, ",", " "))
    parts = plain(values.flatten())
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
