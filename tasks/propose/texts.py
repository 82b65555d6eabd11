"""Proposes the attributes that compare names and free text, over one column or several."""

import re
from typing import Any

from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.names import LONG_TEXT
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.types import CHARACTERS, URL, WORDS

MEANING = {"type": "meaning"}
AMOUNT_NAME = r"(.* )?(price|cost|count|vote|weight|rating|score|salary|pay|rent|income|revenue|budget|amount)s?( .*)?"
_WORDY = ("text", "categorical", "tags", "hierarchy")
Sides = tuple[list[Column], list[Column]]
"""Columns of the source, and of the target."""


def over(name: str, sides: Sides, keys: dict[str, Any], note: str) -> Guess:
    """An attribute that reads these columns as one text."""
    names = [[column.name for column in side] for side in sides]
    source, target = (own[0] if len(own) == 1 else own for own in names)
    if source == target and isinstance(target, str):
        return Guess(target, sides[1], dict(keys), note)
    return Guess(name, sides[1], keys | {"source": source, "target": target}, note)


def name_within(names: list[Column]) -> Guess:
    """The name of a table's rows, compared among themselves."""
    codes = max(column.share(r"[A-Za-z]-?\d|\d[A-Za-z]{2}") for column in names) > 0.2
    if codes or max(column.length for column in names) < 2.5:
        return over("name", (names, names), CHARACTERS, "the name, by runs of characters, which survive typos")
    return over("name", (names, names), WORDS, "the name, by its words")


def linking_texts(names: Sides, guesses: tuple[list[Guess], list[Guess]], paired: set[Column]) -> list[Guess]:
    """For tables of the same things. A value may stand in any column, so whole rows are compared too."""
    if not all(own_names or any(map(_singles_out, own)) for own_names, own in zip(names, guesses, strict=True)):
        return []
    whole = [
        list(dict.fromkeys([*own_names, *(c for guess in own for c in guess.columns if _tells(guess, c in paired))]))
        for own_names, own in zip(names, guesses, strict=True)
    ]
    source, target = (
        [c for c in side if c.length < LONG_TEXT or c in own] for side, own in zip(whole, names, strict=True)
    )
    views = [
        ("name", names, CHARACTERS, "the names, by runs of characters, which survive typos and find codes"),
        ("details", (source, target), CHARACTERS, "the short columns as one text, wherever a value stands"),
        ("whole_row", (whole[0], whole[1]), CHARACTERS, "the same with the descriptions"),
        ("words", (source, target), WORDS, "whole words of the short columns"),
    ]
    distinct: list[Guess] = []
    for place, (name, sides, keys, note) in enumerate(views):
        if all(sides) and (sides, keys) not in [view[1:3] for view in views[:place]]:
            distinct.append(over(name, sides, keys, note))
    return distinct


def _singles_out(guess: Guess) -> bool:
    return guess.columns[0].variety > 0.5 and (guess.identifies or (guess.used and guess.type == "text"))


def _tells(guess: Guess, paired: bool) -> bool:
    """Whether a column's spelling may recur in the other table. Amounts and a table's own identifiers do not."""
    column = guess.columns[0]
    if guess.identifies:
        return column.share(URL) < 0.5 and (paired or not column.named(r"\w*id|.* (id|uuid|key)"))
    if not guess.used:
        return column.is_text and column.distinct > 1 and (column.kind != "number" or column.has_digits_only)
    if guess.type in ("numeric", "interval"):
        return column.has_digits_only and not column.named(AMOUNT_NAME)
    return guess.type in (*_WORDY, "date")


def describing_texts(names: Sides, unpaired: tuple[list[Guess], list[Guess]], *, meaning: bool) -> list[Guess]:
    """For tables of different things, such as résumés and jobs: the text that no other attribute compares."""
    source, target = (
        list(dict.fromkeys([*own_names, *(g.columns[0] for g in own if g.used and g.type in _WORDY)]))
        for own_names, own in zip(names, unpaired, strict=True)
    )
    if not (source and target):
        return []
    by_name = over("name", names, CHARACTERS, "the names, by runs of characters") if _share_words(names) else None
    if by_name and not meaning and (source, target) == names:
        return [by_name]
    text = over("text", (source, target), WORDS, "the free text, and the text columns that only one table has")
    return [text] if meaning or not by_name else [by_name, text]


def _share_words(names: Sides) -> bool:
    """Headlines and job titles do, but people's names and job titles do not."""
    source, target = (
        {word for c in side for text in c.texts for word in re.findall(r"\w{3,}", text.lower())} for side in names
    )
    return len(source & target) > 0.1 * min(len(source), len(target))


def with_meaning(guesses: list[Guess], *, used: bool) -> list[Guess]:
    """Free text by its meaning: in place of its words if that is `used`, and else as an offer beside them."""
    found = []
    for guess in guesses:
        is_free = guess.used and guess.type == "text" and guess.keys.get("tokens") is None
        if not is_free or (not used and max(column.length for column in guess.columns) < 4):
            found.append(guess)
            continue
        keys = MEANING | {side: guess.keys[side] for side in ("source", "target") if side in guess.keys}
        meaning = Guess(guess.name, guess.columns, keys, "free text, through a sentence model")
        offer = "in place of its words, finds the same in other words. Needs nearkin[meaning]; see `init --meaning`"
        found += [meaning] if used else [guess, meaning.left_out(offer)]
    return found
