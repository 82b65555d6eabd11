"""Keeps what users added to a result.

A draft starts as a copy of such a result, less nearkin's own objects. That keeps every kind of addition as it is:
tables with their keys and comments, views, macros, types, sequences and schemas.
"""

import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.destination import beside


class Entry(NamedTuple):
    kind: str
    schema: str
    name: str


def entries(db: Connection, database: str) -> dict[Entry, int]:
    """Every object in an attached database, with a number that changes if it is replaced."""
    rows = db.rows(sql.render("publish/objects", database=database))
    return {Entry(*row[:3]): row[3] for row in rows}


def published(db: Connection, database: str) -> list[Entry]:
    return [Entry(*row) for row in db.rows(f"select kind, schema, name from {database}.internal.published")]


def has_any(db: Connection) -> bool:
    return bool(entries(db, "previous").keys() - published(db, "previous"))


def copy(result: Path, draft: Path, until_swapped: ExitStack) -> None:
    # Closing any handle on a file drops the process's lock on it, and the lock is what keeps writers out.
    with draft.open("wb") as copied:
        shutil.copyfileobj(until_swapped.enter_context(result.open("rb")), copied)
    if beside(result, "wal").exists():
        shutil.copyfile(beside(result, "wal"), beside(draft, "wal"))


def drop_ours(db: Connection) -> None:
    for kind, schema, name in published(db, "result"):
        if kind != "schema":
            db.execute(f"drop {kind} if exists result.{sql.name(schema)}.{sql.name(name)}")
    # Frees their blocks for the new tables.
    db.execute("checkpoint result")


def clash(result: Path, name: str) -> JobError:
    return JobError(f'{result}: "{name}" was added to the result, but this job publishes that name. Rename yours.')


def record_ours(db: Connection, result: Path, theirs: dict[Entry, int]) -> None:
    db.execute("create table result.internal.published (kind text, schema text, name text)")
    now = entries(db, "result")
    for entry, number in theirs.items():
        if now.get(entry) != number:
            raise clash(result, entry.name)
    rows = (f"({', '.join(map(sql.literal, entry))})" for entry in now if entry not in theirs)
    db.execute(f"insert into result.internal.published values {', '.join(rows)}")
