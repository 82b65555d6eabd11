"""Guesses what a column of numbers or dates is: an amount, a code, or an identifier."""

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from nearkin import sql
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.names import COUNTER_NAME, ID_NAME
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.written import Written

CODE_NAME = rf"{ID_NAME}|(.* )?(zip|zipcode|postcode|postal|plz|fips|ssn)( .*)?"
TIME_NAME = r"(.* )?(timestamp|time|datetime|date|day|dob|birth|born|at|ts|created|updated)( .*)?|.*(date|time)"
_CLASS_NAME = r"(.* )?(class|type|category|group|cluster|label)"
MOST_LISTED = 12
"""Stray values beyond this many are too many for `missing_value`."""
LEAST_ROWS = 30
"""In a smaller table, an amount may look like an identifier by chance."""


def is_coded(column: Column) -> bool:
    """Whether its name says that its whole numbers stand for categories."""
    return column.is_whole and (column.named(CODE_NAME) or (column.named(_CLASS_NAME) and len(column.few) > 2))


def guess_number(column: Column) -> Guess:
    guess = Guess.of(column, "numeric", f"{column.low:.6g} to {column.high:.6g}")
    if math.isinf(column.low) or math.isinf(column.high):
        return _finite_only(guess, f"isfinite({sql.name(column.name)})")
    if set(column.few) == {0, 1}:
        return Guess.of(column, "boolean")
    if not column.is_whole:
        return guess
    if _counts_rows(column):
        return guess.left_out("it only counts the rows")
    if column.named(TIME_NAME):
        is_day = (
            column.low >= 10**7
            and column.high < 3 * 10**7
            and column.read("date").null_count == column.rows - column.filled
        )
        return Guess.of(column, "date") if is_day else guess
    return guess.identifier("its numbers are identifiers, not amounts") if _are_identifiers(column) else guess


def guess_date(column: Column) -> Guess:
    guess = Guess.of(column, "date")
    return _finite_only(guess, f"year({sql.name(column.name)}) between 1 and 9999") if column.is_endless else guess


def _finite_only(guess: Guess, is_finite: str) -> Guess:
    note = "infinite values are blank, by the table's `sql`"
    cleaned = f"if({is_finite}, {sql.name(guess.columns[0].name)}, null)"
    return replace(guess, note=note, warning="has infinite values, which count as blank", cleaning=cleaned)


def _counts_rows(column: Column) -> bool:
    span = column.high - column.low + 1
    if not column.is_key or column.named(r"(.* )?(year|rank|age)s?"):
        return False
    if column.named(COUNTER_NAME) and column.low in (0, 1) and span == column.rows:
        return True
    rising = all(earlier < later for earlier, later in pairwise(column.values))
    # pandas saves its row numbers, which have gaps once rows are filtered out, under no name.
    return column.named(r"unnamed 0|index") or (column.rows >= LEAST_ROWS and rising and span <= 1.25 * column.rows)


def _are_identifiers(column: Column) -> bool:
    """Whether nearly every row has a number of its own, and either the name or their great and equal length says so."""
    if column.variety < 0.9 or column.low < 0 or column.filled < LEAST_ROWS:
        return False
    [(digits, count)] = Counter(len(str(int(value))) for value in column.values).most_common(1)
    return column.named(r"\w*id|.* (number|num)") or (digits >= 9 and count >= 0.95 * len(column.values))


def guess_written(column: Column, written: Written) -> Guess:
    guess = Guess.of(column, "numeric" if written.kind == "number" else "date")
    if written.doubt:
        return guess.unreadable(" ".join(written.doubt.splitlines()).removesuffix(" in the job"))
    if not written.strays:
        return guess
    one = written.stray_rows == 1
    count = (
        f"1 value that is not a {written.kind}"
        if one
        else f"{written.stray_rows:,} values that are not {written.kind}s"
    )
    guess.warning = f"has {count}, read as blank: {listed(written.strays, 3)}"
    if len(written.strays) <= MOST_LISTED:
        return replace(guess, keys=guess.keys | {"missing_value": written.strays}, note=f"blank for {count}")
    if written.is_plain:
        note = f"the table's `sql` blanks {count}, such as {quoted(written.strays[0])}"
        return replace(guess, note=note, cleaning=f"try_cast({sql.name(column.name)} as double)")
    return guess.unreadable(f"most are {written.kind}s, but not {listed(written.strays, 3)}")
