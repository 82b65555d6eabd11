"""Keeps what users added to a result.

A draft starts as a copy of such a result, less nearkin's own objects. That keeps every kind of addition as it is:
tables with their keys and comments, views, macros, types, sequences and schemas.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.contents import Entries, entries, ours_among
from nearkin.tasks.publish.destination import beside


def has_any(db: Connection) -> bool:
    found = entries(db, "previous")
    return len(found) > len(ours_among(found, db, "previous"))


def copy(result: Path, draft: Path, until_swapped: ExitStack) -> None:
    # Closing any handle on a file drops the process's lock on it, and the lock is what keeps writers out.
    with draft.open("wb") as copied:
        shutil.copyfileobj(until_swapped.enter_context(result.open("rb")), copied)
    if beside(result, "wal").exists():
        shutil.copyfile(beside(result, "wal"), beside(draft, "wal"))


def drop_ours(db: Connection) -> Entries:
    """Returns what is left in the draft."""
    for kind, schema, name in ours_among(entries(db, "result"), db, "result"):
        if kind != "schema":
            db.execute(f"drop {kind} result.{sql.name(schema)}.{sql.name(name)}")
    # Frees their blocks for the new tables.
    db.execute("checkpoint result")
    return entries(db, "result")


def clash(result: Path, name: str) -> JobError:
    return JobError(f'{result}: "{name}" was added to the result, but this job publishes that name. Rename yours.')


def record_ours(db: Connection, result: Path, theirs: Entries) -> Entries:
    """Lists nearkin's own objects in the draft's `internal.published`, and returns them."""
    db.execute("create table result.internal.published (kind text, schema text, name text)")
    now = entries(db, "result")
    for entry, version in theirs.items():
        if entry not in now or now[entry].oid != version.oid:
            raise clash(result, entry.name)
    ours = {entry: version for entry, version in now.items() if entry not in theirs}
    rows = (f"({', '.join(map(sql.literal, entry))})" for entry in ours)
    db.execute(f"insert into result.internal.published values {', '.join(rows)}")
    return ours
