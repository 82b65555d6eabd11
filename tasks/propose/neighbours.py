"""Proposes a neighbours job for one table or two."""

from typing import Any

from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.common.options import Options
from nearkin.tasks.propose.guess import Allowed, Guess, Proposal
from nearkin.tasks.propose.table_guesses import TableGuesses
from nearkin.tasks.propose.tables import Profile
from nearkin.tasks.propose.texts import AMOUNT_NAME, name_within, with_meaning
from nearkin.tasks.propose.two_tables import between
from nearkin.tasks.propose.weights import weighted

LEAST_FILLED = 0.05
"""Within one table, a column is compared only if this share of the rows has a value."""


def propose_neighbours(
    tables: dict[str, Profile], keys: dict[str, Any], options: Options, allowed: Allowed
) -> Proposal:
    """`keys` are those of the job that the user has given."""
    sides = {name: TableGuesses(found) for name, found in tables.items()}
    source, target = sides["source"], sides.get("target")
    plain, linking = between(source, target, allowed.meaning) if target else (within(source), [])
    plain = with_meaning(plain, used=allowed.meaning)
    linking = linking if allowed.linking else []
    linking = with_meaning(linking, used=True) if allowed.meaning else linking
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


def within(side: TableGuesses) -> list[Guess]:
    """The attributes for one table against itself."""
    guesses = [name_within(side.names)] if side.names else []
    for guess in side.guesses:
        filled, rows = guess.columns[0].filled, guess.columns[0].rows
        sparse = guess.used and filled < rows * LEAST_FILLED
        guesses.append(guess.left_out(f"only {filled:,} of {rows:,} rows have a value") if sparse else guess)
    side.clean(guesses)
    return [guess for guess in guesses if guess.name != side.keys["id"] or guess.used]
