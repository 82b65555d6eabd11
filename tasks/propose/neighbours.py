"""Guesses a neighbours job: each table's id and label, and the attributes."""

import re
from typing import Any

import pyarrow as pa

from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.ingest.cells import is_number
from nearkin.tasks.ingest.parsing.values import BOOLEAN_WORDS
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.types import ID_NAME, Guess, guess_type

_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}
_WORDY = {"categorical", "hierarchy", "tags", "text", "ordinal"}
_BOOLEANS = {word for pair in BOOLEAN_WORDS for word in pair}


def guess_names(columns: list[Column], given: dict[str, Any]) -> dict[str, Any]:
    """The table's `id` and `label`, where the user has not given them."""
    keys = [column for column in columns if column.is_key]
    first = [c for c in keys if c is columns[0] and (c.is_text or c.named(r"column 1|unnamed 0|index|(.* )?number|"))]
    found = [c for c in keys if c.named("id")] + [c for c in keys if c.named(ID_NAME) and not c.named(".*(zip|post).*")]
    first = [column for column in first if not (column.written or column.is_vector)]
    id = given.get("id", next((column.name for column in found + first), None))
    thing = " ".join(next((c.words[:-1] for c in columns if c.name == id), []))
    texts = [c for c in columns if c.is_text and c.name != id and c.distinct > c.rows / 2 and not c.written]
    names = (r"name|title|label", re.escape(thing) + "( name| title)?", r".* (name|title)|headline|model")
    label = given.get("label", next((c.name for pattern in names for c in texts if c.named(pattern)), None))
    return {"id": id} | ({"label": label} if label else {})


def guess_attributes(sides: list[tuple[list[Column], dict[str, Any]]]) -> list[Guess]:
    """From the columns and names of the source and, if there is one, of the target."""
    sources, targets = (
        {c.name: c for c in columns if folded(c.name) != folded(names["id"] or "")}
        for columns, names in (sides[0], sides[-1])
    )
    guesses = {name: guess_type(column) for name, column in targets.items()}
    _join_places(guesses, targets)
    if len(sides) > 1:
        guesses = _paired(guesses, sources)
    _drop_path_parts(guesses, targets)
    label = guesses.get(sides[-1][1].get("label", ""))
    if label and label.used and sum(guess.used for guess in guesses.values()) > 3:
        guesses[label.name] = label.left_out("it is the label, and other columns describe the row")
    return list(guesses.values())


def _join_places(guesses: dict[str, Guess], columns: dict[str, Column]) -> None:
    def axes(words: set[str], limit: int) -> dict[str, str]:
        fitting = (c for c in columns.values() if is_number(c.type) and c.filled and -limit <= c.low <= c.high <= limit)
        return {"_".join(w for w in c.words if w not in words): c.name for c in fitting if words & set(c.words)}

    longitudes = axes(_LONGITUDE, 180)
    for prefix, lat in axes(_LATITUDE, 90).items():
        if lon := longitudes.get(prefix):
            del guesses[lat], guesses[lon]
            name = next((name for name in (prefix, "place", "location") if name and name not in columns), lat)
            guesses[name] = Guess(name, {"type": "location", "lat": lat, "lon": lon})


def _drop_path_parts(guesses: dict[str, Guess], columns: dict[str, Column]) -> None:
    """A column that repeats one level of a path would count twice."""
    for path in [guess for guess in guesses.values() if guess.used and guess.keys["type"] == "hierarchy"]:
        parts = [set(map(str.strip, (text or "").split(path.keys["separator"]))) for text in columns[path.name].sample]
        for name, guess in guesses.items():
            if guess.used and guess.keys["type"] in ("categorical", "text") and columns[name].is_text:
                inside = [value in own for value, own in zip(columns[name].sample, parts, strict=True) if value]
                if sum(inside) >= len(inside) * 0.95:
                    guesses[name] = guess.left_out(f"{quoted(path.name)} already holds it")


def _paired(guesses: dict[str, Guess], sources: dict[str, Column]) -> dict[str, Guess]:
    """Each of the target's guesses, if the source has a column of that name, or a minimum or maximum for it."""
    unpaired = {folded(name): column for name, column in sources.items()}
    paired = {}
    for name, guess in guesses.items():
        if guess.keys.get("type") == "location":
            axes = [unpaired.pop(folded(guess.keys[axis]), None) for axis in ("lat", "lon")]
            whole = all(axis and is_number(axis.type) for axis in axes)
            paired[name] = guess if whole else guess.left_out("the source has no such columns")
            continue
        column = unpaired.pop(folded(name), None)
        for bound in ("min", "max") if guess.keys.get("type") in ("numeric", "date", "ordinal") else ():
            if not column and (column := unpaired.pop(folded(bound + name), None)):
                guess.keys |= {"source": column.name, "match": f"{bound}_soft"}
        paired[name] = _for_both(guess, column) if column else guess.left_out("the source has no such column")
    lone = {c.name: Guess(c.name).left_out("the target has no such column") for c in unpaired.values()}
    return paired | {name: guess for name, guess in lone.items() if name not in paired}


def _for_both(guess: Guess, source: Column) -> Guess:
    if not guess.used:
        return guess
    if not source.filled:
        return guess.left_out("it is empty in the source")
    own = guess_type(source)
    ours, theirs = guess.keys["type"], own.keys.get("type")
    if ours == "ordinal" and not (source.few and {str(v).lower() for v in source.few} <= set(guess.keys["levels"])):
        return Guess(guess.name, {"type": "categorical", "source": source.name})
    if ours == "categorical" and theirs in ("tags", "hierarchy"):
        return Guess(guess.name, own.keys, own.note)
    marks = sorted({side.keys["separator"] for side in (own, guess) if "separator" in side.keys})
    if len(marks) > 1:
        return guess.left_out(f"the two tables have different separators in it: {listed(marks)}", faulty=True)
    if ours in _WORDY:
        fits = ours == "tags" or not pa.types.is_nested(source.type)
    elif ours == "boolean":
        fits = theirs == ours or {str(value).lower() for value in source.few or [""]} <= _BOOLEANS
    else:
        fits = ours == theirs or ((ours, theirs) == ("numeric", "boolean") and is_number(source.type))
        if source.written and fits:
            if not own.used and (source.written.doubt or source.written.odd):
                return guess.left_out(f"in the source, {own.note}")
            blanks = [*guess.keys.get("missing_value", []), *source.written.odd]
            guess.keys |= {"missing_value": list(dict.fromkeys(blanks))} if blanks else {}
    return guess if fits else guess.left_out("the source has another kind of value under this name")
