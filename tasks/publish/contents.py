"""Lists the objects in a result, tells nearkin's own from those that users added, and digests them."""

from typing import NamedTuple

from xxhash import xxh3_128

from nearkin import sql
from nearkin.tasks.common.database import Connection

_SIGNATURE = "Written by nearkin"


class Entry(NamedTuple):
    kind: str
    schema: str
    name: str

    @property
    def place(self) -> tuple[str, str, str]:
        """What no two objects share: a table and a view cannot have one name."""
        return "table" if self.kind == "view" else self.kind, self.schema, self.name.lower()


class Version(NamedTuple):
    oid: int
    """Changes if the object is replaced."""
    signature: str | None
    """A table's columns, or the comment on a view or macro."""


Entries = dict[Entry, Version]


def entries(db: Connection, database: str) -> Entries:
    """Every object in an attached database, the newest first."""
    rows = db.rows(sql.render("publish/objects", database=database))
    return {Entry(*row[:3]): Version(*row[3:]) for row in rows}


def published(db: Connection, database: str) -> list[Entry]:
    """The objects that nearkin wrote."""
    return [Entry(*row) for row in db.rows(f"select kind, schema, name from {database}.internal.published")]


def ours_among(found: Entries, db: Connection, database: str) -> Entries:
    """Those that stand in the place of an object that nearkin wrote."""
    places = {entry.place for entry in published(db, database)}
    return {entry: version for entry, version in found.items() if entry.place in places}


def signed(db: Connection, ours: Entries) -> Entries:
    """Puts a comment on the draft's own views and macros, which is lost if a client replaces one.

    Their SQL cannot show that, since DuckDB words it anew when it stores them.
    """
    bare = [entry for entry in ours if entry.kind in ("view", "macro", "macro table") and not ours[entry].signature]
    for kind, schema, name in bare:
        db.execute(f"comment on {kind} result.{sql.name(schema)}.{sql.name(name)} is {sql.literal(_SIGNATURE)}")
    return ours | {entry: ours[entry]._replace(signature=_SIGNATURE) for entry in bare}


def checksum(db: Connection, database: str, ours: Entries) -> str:
    """A digest of nearkin's own objects and their rows, which a client may edit. `runs` holds it, so is left out."""
    entries = sorted(ours.keys() - {Entry("table", "main", "runs"), Entry("table", "internal", "published")})
    tables = [entry for entry in entries if entry.kind == "table"]
    rows = db.rows(sql.render("publish/checksum", database=database, tables=tables)) if tables else []
    return xxh3_128(repr([[(*entry, ours[entry].signature) for entry in entries], rows]).encode()).hexdigest()
