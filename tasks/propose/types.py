"""Guesses one column's attribute type."""

import pyarrow as pa

from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.ingest.cells import is_date, is_number
from nearkin.tasks.ingest.parsing.numbers import parse_number
from nearkin.tasks.ingest.parsing.values import BOOLEAN_WORDS
from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.levels import guess_ordinal
from nearkin.tasks.propose.lists import guess_list, guess_separated
from nearkin.tasks.propose.numbers import CODE_NAME, guess_date, guess_number, guess_written, is_coded
from nearkin.tasks.propose.profile import Column

CONTACT_NAME = (
    r"(.* )?(address|addr|street|phone|telephone|tel|mobile|fax|email|mail|url|link|website|image|img|photo)"
    r"( ?\d| number| line \d| src| url)?"
)
URL = r"^(https?://|www\.)\S+$"
WORDS = {"type": "text", "weighting": "log_tfidf"}
CHARACTERS = WORDS | {"tokens": "characters"}


def guess_type(column: Column) -> Guess:
    if not column.filled or all(value == [] for value in column.values):
        return Guess(column.name, [column]).left_out("it is empty")
    guess = _typed(column)
    if column.distinct == 1 and column.filled == column.rows > 1:
        return guess.left_out("every row has the same value")
    if column.share(URL) > 0.9 or (guess.used and column.named(CONTACT_NAME) and column.variety > 0.5):
        return guess.identifier("addresses and the like name a row, and don't describe it")
    return guess


def _typed(column: Column) -> Guess:
    if column.type == pa.bool_():
        return Guess.of(column, "boolean")
    if is_date(column.type):
        return guess_date(column)
    if is_number(column.type):
        return _category(column, "codes, not amounts") if is_coded(column) else guess_number(column)
    if guess := guess_list(column):
        return guess
    if column.is_text:
        return _text(column)
    return Guess(column.name, [column]).left_out("no attribute type compares such values")


def _category(column: Column, note: str = "") -> Guess:
    values = listed(column.few, 4) if column.few else f"{column.distinct:,} values"
    guess = Guess.of(column, "categorical", note or values)
    if column.distinct > max(column.filled * 0.9, 5):
        return guess.identifier("nearly every row has a value of its own")
    return guess


def _text(column: Column) -> Guess:
    if any({value.lower() for value in column.few} == set(pair) for pair in BOOLEAN_WORDS):
        return Guess.of(column, "boolean")
    if column.named(CODE_NAME):
        return _category(column, "codes")
    ordinal = guess_ordinal(column, column.few)
    if column.written and not ordinal:
        return guess_written(column, column.written)
    if guess := ordinal or guess_separated(column):
        return guess
    if column.distinct > column.filled * 0.6 and all(parse_number(text, ".") for text in column.texts):
        if column.share(r"^\d+$") > 0.9:
            return _category(column, "codes")
        return Guess.of(column, "numeric").unreadable("its amounts are in several units. Write them in one")
    if column.length >= 6 or (column.length >= 1.8 and column.distinct > column.filled * 0.6):
        return Guess(column.name, [column], dict(WORDS), quoted(max(column.texts[:5], key=len)))
    return _category(column)
