"""Finds ids that two tables spell differently, as when a spreadsheet has dropped leading zeros."""

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection, fetch

_SHOWN = 3


def check_ids(db: Connection, given: pa.Array, where: str, known: pa.Array, home: str) -> None:
    """Refuses `given` ids that are respellings of the `known` ids of the table `home`. An unknown id is no fault."""
    tables = {"given": pa.table({"id": given}), "known": pa.table({"id": known})}
    twins = fetch(db, sql.render("ingest/twins"), tables)
    if twins:
        examples = ", ".join(f"{quoted(row['id'])} for {quoted(row['twin'])}" for row in twins[:_SHOWN].to_pylist())
        raise JobError(
            f"{where} spells {len(twins):,} of the ids of {home} differently: {examples}.\n"
            "Ids are text, so these would match nothing. Save both tables with the ids spelled alike."
        )
