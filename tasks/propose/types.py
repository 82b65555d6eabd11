"""Guesses one column's attribute type."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.ingest.cells import is_list, is_number
from nearkin.tasks.ingest.parsing.numbers import parse_number
from nearkin.tasks.ingest.parsing.values import BOOLEAN_WORDS
from nearkin.tasks.propose.profile import Column, Written

ID_NAME = r"(.* )?(id|uuid|guid|key|sku|isbn|ean|upc|asin|code|ref|no|nr)|id .*|(user|item|movie|product)id"
_CODE_NAME = rf"{ID_NAME}|(.* )?(zip|zipcode|postcode|postal|plz|fips)( .*)?"
_CONTACT_NAME = r"(.* )?(address|street|phone|telephone|tel|fax|email|mail|url|link|website)( \d| number| line \d)?"
_SCALES = [
    ["none", "very low", "low", "medium", "high", "very high"],
    ["xxs", "xs", "s", "m", "l", "xl", "xxl"],
    ["tiny", "small", "medium", "large", "extra large"],
    ["mild", "medium", "hot", "extra hot"],
    ["easy", "medium", "hard"],
    ["very poor", "poor", "fair", "good", "very good", "excellent"],
    ["never", "rarely", "sometimes", "often", "always"],
    ["intern", "junior", "mid", "senior", "lead", "principal"],
    ["beginner", "intermediate", "advanced", "expert"],
    ["strongly disagree", "disagree", "neutral", "agree", "strongly agree"],
]


@dataclass
class Guess:
    name: str
    keys: dict[str, Any] = field(default_factory=dict)
    """The attribute's options. None are proposed for a column that can't be compared."""
    note: str = ""
    used: bool = True
    faulty: bool = False
    """Whether it is left out only because some of its values can't be read."""

    def left_out(self, why: str, *, faulty: bool = False) -> "Guess":
        return Guess(self.name, self.keys, why, used=False, faulty=faulty)


def guess_type(column: Column) -> Guess:
    guess = _typed(column)
    if not column.filled:
        return Guess(column.name).left_out("it is empty")
    if column.distinct == 1 and column.filled == column.rows > 1:
        return guess.left_out("every row has the same value")
    if guess.used and column.filled < column.rows * 0.05:
        return guess.left_out(f"only {column.filled:,} of {column.rows:,} rows have a value")
    if guess.used and column.named(_CONTACT_NAME) and column.distinct > column.filled * 0.5:
        return guess.left_out("addresses and the like name a row, and don't describe it")
    return guess


def _as(column: Column, type: str, note: str = "", **keys: Any) -> Guess:
    return Guess(column.name, {"type": type, **keys}, note)


def _typed(column: Column) -> Guess:
    of = column.type
    if column.is_vector:
        return _as(column, "vector")
    if is_list(of) and (pa.types.is_integer(of.value_type) or "string" in str(of.value_type).partition("<")[0]):
        return _as(column, "tags")
    if of == pa.bool_():
        return _as(column, "boolean")
    if pa.types.is_date(of) or pa.types.is_timestamp(of):
        return _as(column, "date")
    if is_number(of):
        return _number(column)
    if column.is_text and column.texts:
        return _text(column)
    return Guess(column.name).left_out("no attribute type compares such values")


def _number(column: Column) -> Guess:
    if not math.isfinite(column.high - column.low):
        return _as(column, "numeric").left_out("it holds an infinite number", faulty=True)
    if column.named(_CODE_NAME) and all(value % 1 == 0 for value in column.sample if value):
        return _category(column, "codes, not amounts")
    if set(column.few) == {0, 1}:
        return _as(column, "boolean")
    counts = column.is_key and column.low in (0, 1) and column.high - column.low + 1 == column.rows
    if counts and column.named(r"column \d+|unnamed \d+|index|row|"):
        return _as(column, "numeric").left_out("it only counts the rows")
    return _as(column, "numeric", f"{column.low:.10g} to {column.high:.10g}")


def _category(column: Column, note: str = "") -> Guess:
    guess = _as(column, "categorical", note or (listed(column.few, 4) if column.few else f"{column.distinct:,} values"))
    if column.distinct > max(column.filled * 0.9, 5):
        return guess.left_out("nearly every row has a value of its own")
    return guess


def _text(column: Column) -> Guess:
    values = {value.lower() for value in column.few}
    if column.named(_CODE_NAME):
        return _category(column, "codes")
    if any(values == set(pair) for pair in BOOLEAN_WORDS):
        return _as(column, "boolean")
    if column.written:
        return _written(column, column.written)
    for scale in _SCALES:
        if len(values) > 2 and values <= set(scale):
            places = sorted(map(scale.index, values))
            return _as(column, "ordinal", levels=scale[places[0] : places[-1] + 1])
    example = quoted(max(column.texts[:5], key=len))
    if column.distinct > column.filled * 0.6 and all(parse_number(text, ".") for text in column.texts):
        return _as(column, "numeric").left_out("its amounts are in several units. Write them in one", faulty=True)
    for separator in (">", "»", "→", "::", "/"):
        if _are_paths(column.texts, separator):
            return _as(column, "hierarchy", example, separator=separator)
    for separator in "|;,":
        if _are_tags(column.texts, separator):
            return _as(column, "tags", example, separator=separator)
    words = sum(len(text.split()) for text in column.texts) / len(column.texts)
    if words >= 6 or (words >= 1.8 and column.distinct > column.filled * 0.6):
        return _as(column, "text", example)
    return _category(column)


def _written(column: Column, written: Written) -> Guess:
    guess = _as(column, "numeric" if written.kind == "number" else "date")
    if written.doubt:
        key = "decimal" if written.kind == "number" else "date_order"
        return guess.left_out(
            f"{quoted(written.doubt)} reads two ways. Add `{key}` beside the table's path", faulty=True
        )
    if len(written.odd) > 3 or any(re.search(r"\d|^#|^-?inf", value.lower()) for value in written.odd):
        return guess.left_out(f"most are {written.kind}s, but not {listed(written.odd, 3)}", faulty=True)
    if written.odd:
        guess.keys["missing_value"] = written.odd
    return guess


def _are_paths(texts: list[str], separator: str) -> bool:
    paths = [[part.strip() for part in text.strip("/").split(separator)] for text in set(texts)]
    deep = [path for path in paths if len(path) > 1 and all(path)]
    if separator != "/":
        return len(deep) >= len(paths) * 0.4
    # A slash has many uses, so it must also branch as a tree does.
    return len(deep) >= max(len(paths) * 0.8, 3) and len({path[0] for path in deep}) <= len(deep) / 2


def _are_tags(texts: list[str], separator: str) -> bool:
    sets = [[tag.strip() for tag in text.split(separator) if tag.strip()] for text in texts]
    tags = [tag for tags in sets for tag in tags]
    several = sum(len(tags) > 1 for tags in sets) / len(sets)
    if not several or sum(len(tag.split()) for tag in tags) > 4 * len(tags):
        return False
    if separator == "|":
        return several >= 0.05
    # "Austin, Texas" always has two parts, and the parts of a sentence don't recur.
    return several >= 0.3 and set(map(len, sets)) != {2} and len(set(tags)) <= len(tags) * 0.7
