"""Describes a result's ranked tables, for what validates, exports and delivers them."""

from typing import NamedTuple

from nearkin.schemas.errors import JobError
from nearkin.schemas.job import Job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.neighbours.contributions import id_column


class RankedTable(NamedTuple):
    table: str
    owner: str
    member: str
    value: str
    changes: str
    """The table of the pairs that entered or left it since the run before."""


RANKED_TABLES = [
    RankedTable("neighbours", "source_id", "target_id", "distance", "changes"),
    RankedTable("picks", "source_id", "target_id", "distance", "pick_changes"),
    RankedTable("recommendations", "user_id", "item_id", "score", "recommendation_changes"),
]


def named_rows(job: Job) -> dict[str, tuple[str, str]]:
    """For each id column of a result: the table with the rows that it names, and that table's own id column."""
    if isinstance(job, NeighboursJob):
        return {
            "source_id": ("source", id_column(job.source)),
            "target_id": ("target", id_column(job.target or job.source)),
        }
    ranked = {"source_id": ("source", "id"), "target_id": ("target", "id")}
    return ranked | {"user_id": ("users", "user_id"), "item_id": ("items", "item_id")}


def main_list(job: Job) -> str:
    """The table that the job is run for."""
    if isinstance(job, NeighboursJob):
        return "picks" if job.has_picks else "neighbours"
    return "recommendations" if job.recommend else "neighbours"


def table_named(db: Connection, job: Job, asked: str | None) -> str:
    """The table or view that the user asks for, or else the main list. `db` has the result attached as `result`."""
    query = "select table_name from information_schema.tables where table_catalog = 'result' and table_schema = 'main'"
    table, tables = asked or main_list(job), sorted(name for (name,) in db.rows(query))
    if table not in tables:
        remedy = nearest(table, tables) or f"It has {listed(tables, 20)}."
        raise JobError(f"The result has no table {quoted(table)}. {remedy}")
    return table
