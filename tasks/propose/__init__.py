"""Proposes a job from its tables."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from nearkin.schemas.errors import JobError
from nearkin.schemas.job import parse_job
from nearkin.schemas.job.inputs import Rows
from nearkin.schemas.job.neighbours import MAX_ATTRIBUTES, NeighboursJob
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.common.database import connect
from nearkin.tasks.ingest import as_arrow
from nearkin.tasks.propose.neighbours import guess_attributes, guess_names
from nearkin.tasks.propose.profile import profile
from nearkin.tasks.propose.ratings import guess_ratings
from nearkin.tasks.propose.types import Guess


@dataclass
class Proposal:
    keys: dict[str, Any]
    """The job, but for its attributes."""
    guesses: list[Guess] = field(default_factory=list)
    """One for each column, whether it is used or left out."""


def propose(tables: dict[str, dict[str, Any]], *, ratings: bool) -> Proposal:
    """From the keys of `source`, and perhaps `target`. With `ratings`, a lone table may be taken for ratings."""
    checked = parse_job({**tables, "attributes": {"any": "numeric"}})
    assert isinstance(checked, NeighboursJob)
    sides, labels = [], []
    with connect() as db:
        for side, given in tables.items():
            spec: Rows = getattr(checked, side)
            table, columns = profile(db, side, spec)
            if ratings and len(tables) == 1 and (job := guess_ratings(table, columns)):
                return Proposal(job | {"ratings": given | job["ratings"]})
            sides.append((columns, guess_names(columns, given)))
            labels.append(table.label)
    guesses = guess_attributes(sides)
    for place in [place for place, guess in enumerate(guesses) if guess.used][MAX_ATTRIBUTES:]:
        guesses[place] = guesses[place].left_out(f"a job has at most {MAX_ATTRIBUTES:,} attributes")
    if not any(guess.used for guess in guesses):
        reasons = listed([f"{quoted(guess.name)} ({guess.note})" for guess in guesses], quote=False)
        raise JobError(
            f"{' and '.join(labels)}: found no column to compare rows by. Left out: {reasons or 'the id'}.\n"
            "Name the attributes yourself."
        )
    return Proposal({side: tables[side] | names for side, (_, names) in zip(tables, sides, strict=True)}, guesses)


def guess_job(keys: dict[str, Any]) -> dict[str, Any]:
    """A neighbours job's keys, with the attributes and any id or label that they lack. Each table is a dict of keys."""
    tables = {side: dict(keys[side]) for side in ("source", "target") if keys.get(side) is not None}
    # A stream can be read only once, and a table that is named twice must stay one table.
    objects = {id(table["data"]): table["data"] for table in tables.values() if table.get("data") is not None}
    held = {identity: as_arrow(data) for identity, data in objects.items()}
    for table in tables.values():
        table |= {"data": held[id(table["data"])]} if table.get("data") is not None else {}
    proposal = propose(tables, ratings=False)
    for guess in proposal.guesses:
        if guess.faulty:
            warnings.warn(f"The column {quoted(guess.name)} is left out: {guess.note}.", stacklevel=3)
    return keys | proposal.keys | {"attributes": {guess.name: guess.keys for guess in proposal.guesses if guess.used}}
