"""Proposes a neighbours job: each table's id and label, and the attributes."""

from dataclasses import replace
from typing import Any

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.propose.combined import combine
from nearkin.tasks.propose.guess import Guess, Proposal
from nearkin.tasks.propose.names import LONG_TEXT, PRODUCT_CODE, guess_id, name_columns
from nearkin.tasks.propose.pairing import Pair, for_both, pair_up
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.tables import Profile
from nearkin.tasks.propose.texts import AMOUNT_NAME, describing_texts, linking_texts, name_within, over, with_meaning
from nearkin.tasks.propose.types import CHARACTERS, CONTACT_NAME, URL, guess_type
from nearkin.tasks.propose.weights import weighted

LEAST_FILLED = 0.05
"""Within one table, a column is compared only if this share of the rows has a value."""


class Side:
    """One table: its keys with the id and the label, the columns of its rows' names, and a guess for each other."""

    def __init__(self, found: Profile) -> None:
        id = found.keys.get("id", guess_id(found.columns))
        self.names = name_columns(found.columns, id, found.keys.get("label"))
        texts = [
            c for c in found.columns if 1.8 <= c.length < LONG_TEXT and c.variety > 0.9 and guess_type(c).type == "text"
        ]
        label = next((c.name for c in self.names or texts if c.name != id), None)
        self.keys: dict[str, Any] = (
            found.keys | {"id": id} | ({"label": label} if label and "label" not in found.keys else {})
        )
        numbered = "no column of ids is filled in and free of repeats, so the rows are numbered"
        self.notes, self.label = found.notes + [numbered] * (id is None), found.table.label
        # An id that is a product's code may well stand in the other table too.
        others = [c for c in found.columns if folded(c.name) != folded(id or "") or c.named(PRODUCT_CODE)]
        self.guesses = combine([_guess(column, found, id) for column in others if column not in self.names])

    def clean(self, guesses: list[Guess]) -> None:
        """Adds the `sql` that these guesses need."""
        if parts := [f"{guess.cleaning} as {sql.name(guess.columns[0].name)}" for guess in guesses if guess.cleaning]:
            rows = f"({self.keys['sql'].strip().rstrip(';')})" if self.keys.get("sql") else "input"
            self.keys["sql"] = f"select * replace ({', '.join(parts)}) from {rows}"


def _guess(column: Column, found: Profile, id: str | None) -> Guess:
    guess = guess_type(column)
    if column.name == id:
        return guess.identifier("it is the id")
    if guess.used and column.name in found.of_variants and not column.named(r"(.* )?(price|cost|grams|weight)"):
        return guess.left_out("it differs between the variants of a product")
    return guess


def propose_neighbours(tables: dict[str, Profile], keys: dict[str, Any], options: Options, meaning: bool) -> Proposal:
    """`keys` are those of the job that the user has given."""
    sides = {name: Side(found) for name, found in tables.items()}
    source, target = sides["source"], sides.get("target")
    plain, linking = _between(source, target, meaning) if target else (within(source), [])
    plain = with_meaning(plain, used=meaning)
    linking = with_meaning(linking, used=True) if meaning else linking
    if not any(guess.used for guess in plain + linking):
        reasons = listed([f"{quoted(guess.name)} ({guess.note})" for guess in plain], quote=False)
        raise JobError(
            f"{' and '.join(side.label for side in sides.values())}: found no column to compare rows by. "
            f"Left out: {reasons or 'the id'}.\n"
            "Name by hand the `attributes` to compare, each with its `type`, such as {colour: categorical}"
            f"{', and its `source` and `target` columns' if target else ''}."
        )
    proposal = Proposal({"k": 10, "metric": "manhattan"} | keys | {name: side.keys for name, side in sides.items()})
    proposal.notes = {name: "; ".join(side.notes) for name, side in sides.items()}
    proposal.notes |= {"k": "neighbours for each row", "metric": "one large difference can't outweigh all that agrees"}
    # A range of pay or of prices is a wish or an offer, and no fact about one thing that two tables could both list.
    wishes = any(guess.type == "interval" and guess.columns[0].named(AMOUNT_NAME) for guess in linking)
    doubtful = wishes or not any(side.names for side in sides.values())
    return weighted(proposal, plain, linking, options, doubtful=doubtful)


def within(side: Side) -> list[Guess]:
    """The attributes for one table against itself."""
    guesses = [name_within(side.names)] if side.names else []
    for guess in side.guesses:
        filled, rows = guess.columns[0].filled, guess.columns[0].rows
        sparse = guess.used and filled < rows * LEAST_FILLED
        guesses.append(guess.left_out(f"only {filled:,} of {rows:,} rows have a value") if sparse else guess)
    side.clean(guesses)
    return [guess for guess in guesses if guess.name != side.keys["id"] or guess.used]


def _between(source: Side, target: Side, meaning: bool) -> tuple[list[Guess], list[Guess]]:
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


def _names(side: Side, other: Side) -> list[Column]:
    """Where only the other table calls a column a name, the first short text that varies stands in for one."""
    texts = [g.columns[0] for g in side.guesses if g.used and g.type == "text" and g.columns[0].length < LONG_TEXT]
    return side.names or (texts[:1] if other.names else [])


def _is_description(pair: Pair) -> bool:
    return all(guess.type == "text" for guess in pair) and max(guess.columns[0].length for guess in pair) >= 6


def _is_code(pair: Pair) -> bool:
    return _is_spelled(pair) and all(g.identifies and not g.columns[0].named(CONTACT_NAME) for g in pair)


def _is_spelled(pair: Pair) -> bool:
    """Whether two lists of the same things may spell its values a little differently."""
    columns = [column for guess in pair for column in guess.columns]
    if len(columns) > 2 or any(
        column.distinct == 1 or not column.filled or column.share(URL) > 0.5 for column in columns
    ):
        return False
    words = all(guess.used and guess.type in ("text", "tags", "categorical") for guess in pair)
    # Dates of birth and postcodes as digits, which one typing error moves far.
    digits = all(column.has_digits_only and len(str(column.values[0])) > 4 for column in columns) and not any(
        column.named(AMOUNT_NAME) for column in columns
    )
    return (
        digits
        or any(guess.identifies for guess in pair)
        or (words and any(len(column.few) not in range(1, 9) for column in columns))
    )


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
