"""Proposes a job from its tables.

`tables` reads them and `profile` describes their columns. `types` guesses each column's attribute, `combined` and
`pairing` join columns within a table and across two, `texts` adds the attributes over several, and `weights` measures
them all on a sample.
"""

import warnings
from typing import Any

from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import as_arrow
from nearkin.tasks.ingest.log import each_warning_once
from nearkin.tasks.propose.guess import Allowed, Proposal
from nearkin.tasks.propose.neighbours import propose_neighbours
from nearkin.tasks.propose.ratings import propose_ratings
from nearkin.tasks.propose.tables import read_table

SIDES = ("source", "target")


def propose(keys: dict[str, Any], options: Options, allowed: Allowed) -> Proposal:
    """From a job's keys so far: `source`, perhaps `target`, and any others. Each table is a dict of its keys."""
    rules: dict[str, Any] = {key: keys[key] for key in ("on_bad_rows", "max_bad_share") if key in keys}
    with each_warning_once(), connect(options) as db:
        tables = {side: read_table(db, side, keys[side], options, rules) for side in SIDES if keys.get(side)}
        found = propose_ratings(list(tables.values())) if allowed.ratings else None
        return found or propose_neighbours(tables, keys, options, allowed)


def guess_job(keys: dict[str, Any], options: Options | None = None) -> dict[str, Any]:
    """A neighbours job's keys, with the attributes and any id or label that they lack. Warns of values not read."""
    tables = {side: dict(keys[side]) for side in SIDES if keys.get(side) is not None}
    # A stream can be read only once, and a table that is named twice must stay one table.
    objects = {id(table["data"]): table["data"] for table in tables.values() if table.get("data") is not None}
    held = {identity: as_arrow(data) for identity, data in objects.items()}
    for table in tables.values():
        table |= {"data": held[id(table["data"])]} if table.get("data") is not None else {}
    proposal = propose(keys | tables, options or Options(), Allowed())
    for guess in proposal.guesses:
        if guess.warning:
            warnings.warn(f"The column {quoted(guess.columns[0].name)} {guess.warning}.", stacklevel=3)
    return proposal.keys | {"attributes": {guess.name: guess.keys for guess in proposal.guesses if guess.used}}
