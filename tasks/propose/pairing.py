"""Pairs the source's columns with the target's: by their names or, failing that, by their values."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pyarrow as pa

from nearkin.schemas.wording import listed
from nearkin.tasks.ingest.cells import is_number
from nearkin.tasks.ingest.parsing.values import BOOLEAN_WORDS
from nearkin.tasks.propose.combined import ENDS, STARTS
from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.levels import guess_ordinal

Pair = tuple[Guess, Guess]
"""The guesses for a column of the source and for its like in the target."""
_BOUNDS = {"min": "min_soft", "minimum": "min_soft", "max": "max_soft", "maximum": "max_soft", "budget": "max_soft"}
_SYNONYMS = {"cost": "price", "rent": "price", "budget": "price", "pay": "salary", "wage": "salary", "dob": "birth"}
_SYNONYMS |= {"town": "city", "zip": "postcode", "tel": "phone", "addr": "address", "manufacturer": "brand"}
_SYNONYMS |= {"mpn": "model", "modelno": "model"}
_BOOLEANS = {word for pair in BOOLEAN_WORDS for word in pair}
_AMOUNTS = ("numeric", "date", "ordinal")


def pair_up(sources: list[Guess], targets: list[Guess]) -> list[Pair]:
    """In the target's order. A test pairs two columns only if neither passes it with a third."""
    pairs: list[Pair] = []
    tests: list[Callable[[Guess, Guess], bool]] = [_same_name, _same_subject, _same_values, _same_kind]
    free, waiting = list(sources), list(targets)
    for test in tests:
        found = [(source, target) for target in waiting for source in free if test(source, target)]
        counts = Counter(guess for pair in found for guess in pair)
        pairs += [pair for pair in found if counts[pair[0]] == counts[pair[1]] == 1]
        taken = {guess for pair in pairs for guess in pair}
        free, waiting = ([guess for guess in side if guess not in taken] for side in (free, waiting))
    return sorted(pairs, key=lambda pair: targets.index(pair[1]))


def _words(guess: Guess) -> list[str]:
    return guess.columns[0].words if len(guess.columns) == 1 else guess.name.split("_")


def _same_name(source: Guess, target: Guess) -> bool:
    return "".join(_words(source)) == "".join(_words(target))


def _same_subject(source: Guess, target: Guess) -> bool:
    """As `max_price` and `price` have, or `year` and `release_year`."""
    ours, theirs = (
        {_SYNONYMS.get(word, word) for word in _words(g)} - STARTS - ENDS - {"of"} for g in (source, target)
    )
    kinds = {guess.columns[0].kind for guess in (source, target)}
    return bool(ours and theirs) and len(kinds) == 1 and (ours <= theirs or theirs <= ours)


def _same_values(source: Guess, target: Guess) -> bool:
    columns = [guess.columns[0] for guess in (source, target)]
    if not all(column.is_text and not column.written and column.distinct > 3 for column in columns):
        return False
    return len(columns[0].folded & columns[1].folded) >= 0.25 * min(len(column.folded) for column in columns) >= 0.75


def _same_kind(source: Guess, target: Guess) -> bool:
    """Where each table has one place, or one period."""
    dated = source.type == "interval" and source.columns[0].kind == target.columns[0].kind != "number"
    return source.type == target.type and (dated or source.type == "location")


def for_both(source: Guess, target: Guess) -> Guess:
    """The attribute that compares a pair, or the reason why none does."""
    for guess, whose in ((target, ""), (source, "in the source, ")):
        # A source may well ask for one value throughout.
        if not guess.used and not (
            guess is source and guess.type and guess.columns[0].distinct == 1 and not guess.warning
        ):
            return replace(target.left_out(whose + guess.note), warning=guess.warning, identifies=guess.identifies)
    if target.type == "interval" and source.type in ("numeric", "date") and (bound := _bound(source, target)):
        # A least wage is met by the top of a range, and a budget by its bottom.
        end = target.columns[-1 if bound == "min_soft" else 0]
        if end.kind == source.columns[0].kind:
            one_end = Guess.of(end, source.type, "the end of the range that can meet it", missing="skip")
            paired = for_both(source, one_end)
            return replace(paired, keys=paired.keys | {"match": bound})
    keys = _keys(source, target)
    if keys is None:
        return target.left_out("the source has another kind of value under this name")
    if len(marks := sorted({side.keys["separator"] for side in (source, target) if "separator" in side.keys})) > 1:
        return target.left_out(f"the two tables have different separators in it: {listed(marks)}")
    if blanks := [*keys.get("missing_value", []), *source.keys.get("missing_value", [])]:
        keys["missing_value"] = list(dict.fromkeys(blanks))
    ours, theirs = ([column.name for column in guess.columns] for guess in (source, target))
    if keys["type"] == "interval":  # a single value is an interval of no length
        keys = {"type": "interval", "source": [ours[0], ours[-1]], "target": [theirs[0], theirs[-1]]}
    elif ours != theirs:
        keys["source"] = ours if len(ours) > 1 else ours[0]
    note = target.note if keys["type"] == target.type else source.note
    return replace(target, keys=keys, note=note, warning=target.warning or source.warning)


def _bound(source: Guess, target: Guess) -> str | None:
    """How to match a source column that is named as a minimum or a maximum, where the target's is not."""
    own = (word for word in source.columns[0].words if word not in _words(target))
    return next((_BOUNDS[word] for word in own if word in _BOUNDS), None)


def _keys(source: Guess, target: Guess) -> dict[str, Any] | None:
    own, other = source.columns[0], target.columns[0]
    types = {source.type, target.type}
    if "interval" in types:
        return {"type": "interval"} if own.kind == other.kind and types <= {"interval", "numeric", "date"} else None
    keys = dict(target.keys)
    if "ordinal" in types and own.is_text and other.is_text:
        joint = guess_ordinal(other, own.few + other.few) if own.few and other.few else None
        keys = joint.keys if joint else {"type": "categorical"}
    elif target.type == "categorical" and source.type in ("tags", "hierarchy", "text"):
        return dict(source.keys)
    elif target.type in ("categorical", "hierarchy", "text", "tags"):
        return keys if target.type in ("tags", "text") or not pa.types.is_nested(own.type) else None
    elif types == {"numeric", "boolean"} and is_number(own.type) and is_number(other.type):
        keys = {"type": "numeric"}
    elif len(types) > 1 and not (target.type == "boolean" and {str(v).lower() for v in own.few or [""]} <= _BOOLEANS):
        return None
    bound = _bound(source, target)
    return keys | ({"match": bound} if bound and keys["type"] in _AMOUNTS else {})
