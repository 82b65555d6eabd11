"""Records the pairs that entered or left each list since the run before."""

import duckdb

from nearkin import sql
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.contents import Entries
from nearkin.tasks.publish.outputs.tables import RANKED_TABLES


def add_changes(db: Connection, theirs: Entries, *, kept: bool) -> dict[str, float]:
    """Returns how many neighbours entered and left. With `kept`, only the sources in `resume.stale` can differ."""
    added = {entry.name for entry in theirs if entry.schema == "main"}
    for table, owner, member, _, changes in RANKED_TABLES:
        now, before = (_types(db, f"{database}.main.{table}", owner, member) for database in ("result", "previous"))
        if now and table not in added:
            names = {"table": table, "name": changes, "owner": owner, "member": member}
            db.execute(sql.render("publish/changes", **names, comparable=before == now, kept=kept))
    return {"entered": 0, "left": 0} | dict(db.rows("select change, count(*) from result.changes group by all"))


def _types(db: Connection, table: str, owner: str, member: str) -> dict[str, str]:
    """The types of the columns to compare. Empty if any is not there, as after a client renamed it."""
    try:
        return db.types(f"select {owner}, {member}, rank from {table}")
    except (duckdb.CatalogException, duckdb.BinderException):
        return {}
