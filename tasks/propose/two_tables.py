"""Proposes the attributes between two tables, both for the same things and for different ones."""

import re
from dataclasses import replace

from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.names import LONG_TEXT
from nearkin.tasks.propose.pairing import Pair, for_both, pair_up
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.table_guesses import TableGuesses
from nearkin.tasks.propose.texts import AMOUNT_NAME, describing_texts, linking_texts, over
from nearkin.tasks.propose.types import CHARACTERS, CONTACT_NAME, URL

FEW_CATEGORIES = 8
"""So few are compared as categories even between lists of the same things."""


def between(source: TableGuesses, target: TableGuesses, meaning: bool) -> tuple[list[Guess], list[Guess]]:
    """The attributes for two tables of different things, and those for two tables of the same things."""
    pairs = pair_up(source.guesses, target.guesses)
    paired = {guess for pair in pairs for guess in pair}
    joint = [for_both(*pair) for pair in pairs]
    for place, side in enumerate((source, target)):
        side.clean([pair[place] for pair, guess in zip(pairs, joint, strict=True) if guess.used])
    names = _names(source, target), _names(target, source)

    typed = [(pair, guess) for pair, guess in zip(pairs, joint, strict=True) if not _is_description(pair)]
    compared = {own for pair, guess in typed if guess.used or guess.identifies for own in pair}
    rest = [[guess for guess in side.guesses if guess not in compared] for side in (source, target)]
    plain = describing_texts(names, (rest[0], rest[1]), meaning=meaning)
    plain += [_by_spelling(pair, "codes, by their spelling") if _is_code(pair) else guess for pair, guess in typed]

    columns = {column for guess in paired for column in guess.columns}
    linking = linking_texts(names, (source.guesses, target.guesses), columns)
    if linking:
        parts = pair_up(*([Guess(c.name, [c], dict(CHARACTERS)) for c in own] for own in names))
        linking += [_by_spelling(pair, "a part of the name") for pair in parts if len(names[0]) + len(names[1]) > 2]
        linking += [_by_spelling(pair, "by its spelling") if _is_spelled(pair) else guess for pair, guess in typed]
    lone = [
        (guess, other)
        for side, other in ((target, "source"), (source, "target"))
        for guess in side.guesses
        if guess not in paired
    ]
    return _with_lone(plain, lone), _with_lone(linking, lone) if linking else []


def _names(side: TableGuesses, other: TableGuesses) -> list[Column]:
    """Where only the other table calls a column a name, its namesake or the first short text stands in for one."""
    namesakes = [
        g.columns[0] for g in side.guesses if g.used and any(g.columns[0].words == c.words for c in other.names)
    ]
    texts = [g.columns[0] for g in side.guesses if g.used and g.type == "text" and g.columns[0].length < LONG_TEXT]
    return side.names or namesakes or (texts[:1] if other.names else [])


def _is_description(pair: Pair) -> bool:
    return all(guess.type == "text" for guess in pair) and max(guess.columns[0].length for guess in pair) >= 6


def _is_code(pair: Pair) -> bool:
    """Whether it holds codes, such as model numbers, of which both tables have some."""
    if not (_is_spelled(pair) and all(g.identifies and not g.columns[0].named(CONTACT_NAME) for g in pair)):
        return False
    ours, theirs = ({re.sub(r"\W", "", str(value).lower()) for value in guess.columns[0].values} for guess in pair)
    return bool(ours & theirs)


def _is_spelled(pair: Pair) -> bool:
    """Whether two lists of the same things may spell its values a little differently."""
    columns = [column for guess in pair for column in guess.columns]
    if len(columns) > 2 or any(c.distinct == 1 or not c.filled or c.share(URL) > 0.5 for c in columns):
        return False
    # Dates of birth and postcodes as digits, which one typing error moves far.
    are_digits = all(c.has_digits_only and len(str(c.values[0])) > 4 and not c.named(AMOUNT_NAME) for c in columns)
    are_words = all(guess.used and guess.type in ("text", "tags", "categorical") for guess in pair)
    are_few = all(0 < column.distinct <= FEW_CATEGORIES for column in columns)
    return are_digits or (are_words and not are_few) or any(guess.identifies for guess in pair)


def _by_spelling(pair: Pair, note: str) -> Guess:
    return over(pair[1].name, (pair[0].columns, pair[1].columns), CHARACTERS | {"missing": "skip"}, note)


def _with_lone(guesses: list[Guess], lone: list[tuple[Guess, str]]) -> list[Guess]:
    """Adds a line for each column that one table lacks, unless a text reads it."""
    texts = [guess for guess in guesses if guess.used and guess.type == "text"]
    found = list(guesses)
    for guess, other in lone:
        own = "target" if other == "source" else "source"
        read = [text.keys.get(own, text.name) for text in texts]
        if not any(guess.name in (names if isinstance(names, list) else [names]) for names in read):
            found.append(
                replace(guess, keys={}).left_out(f"the {other} has no such column" if guess.used else guess.note)
            )
    return found
