"""The formats that a column of text may have, and what its first values say of them."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import get_args

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.tables import Kind
from nearkin.tasks.ingest.parsing.dates import parse_date
from nearkin.tasks.ingest.parsing.numbers import MEASURE, SIGNED, parse_number


@dataclass(frozen=True)
class Format:
    kind: Kind
    """`endpoint` stands for times of day, which only an interval's ends can be."""
    choice: str | None = None
    """The decimal mark or the date order. None reads only values that are the same under either."""
    narrow: bool = False
    """Integers as they are spelled, or days with no time."""


TEXT, WHOLE, BOOLEAN, TIME = Format("text"), Format("number", narrow=True), Format("boolean"), Format("endpoint")
# Of the formats that fit, the first is taken.
_FORMATS = [
    WHOLE,
    *(Format("number", mark) for mark in (None, ".", ",")),
    *(Format("date", order, narrow) for narrow in (True, False) for order in (None, "dmy", "mdy")),
    BOOLEAN,
    Format("vector"),
]
REQUIRED = {kind: [format for format in _FORMATS if format.kind == kind] for kind in get_args(Kind)}
REQUIRED["endpoint"] = [TIME, *REQUIRED["date"], *REQUIRED["number"]]
# A column that the job needs as one of these kinds may stay text.
OPTIONAL: dict[Kind | None, list[Format]] = {
    None: [format for format in _FORMATS if format.kind != "vector"],
    "any": [WHOLE, Format("number", "."), *(format for format in _FORMATS if format.kind == "date")],
    "text": [WHOLE],
    "list": [WHOLE],
}


def kinds_of(text: str) -> list[Kind]:
    """The kinds that a column with this value may have, besides text."""
    if not re.search(r"\d", text):
        return ["boolean"]
    is_plain = re.fullmatch(r"-?\d{,7}|-?\d*[.,]\d+", text)
    return ["number", "date"] if not is_plain and any(parse_date(text, o) for o in ("dmy", "mdy")) else ["number"]


def commonest_unit(texts: pa.Array, *, late: bool) -> str:
    """The unit that most of the texts with a sign have.

    A per cent sign or a measure counts only if most of the first values have it.
    """
    signed = texts.filter(pc.match_substring_regex(texts, r"[^-+.,\d]"))
    parsed = (parse_number(text, ".") or parse_number(text, ",") for text in signed[:500].to_pylist())
    units = Counter(number[1] for number in parsed if number and number[1])
    unit = max(units, key=units.__getitem__, default="")
    rare = late or len(signed) * 2 < pc.not_equal(texts, "0").true_count
    return "" if rare and (unit in SIGNED or re.fullmatch(MEASURE, unit)) else unit
