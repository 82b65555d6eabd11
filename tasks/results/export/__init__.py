"""Writes one of a result's tables as a file."""

from collections.abc import Sequence
from pathlib import Path

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import Job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.contributions import id_column
from nearkin.tasks.results.export.writers import WRITERS, write_csv

__all__ = ["export_table", "write_csv"]


def export_table(
    db: Connection, job: Job, out: Path, table: str | None = None, columns: Sequence[str] = (), *, force: bool = False
) -> None:
    """`db` has the result attached as `result`. `columns` are the rows' own, to put beside their ids, or `all`."""
    if out.suffix.lower() not in WRITERS:
        raise JobError(f"{out}: the file's name must end in one of {listed(list(WRITERS), quote=False)}.")
    with db.cursor() as cursor:
        tables = [name for (name,) in cursor.execute("use result").rows("show tables")]
        lists = "picks" if getattr(job, "has_picks", False) else "neighbours"
        table = table or ("recommendations" if getattr(job, "recommend", 0) else lists)
        if table not in tables:
            remedy = nearest(table, tables) or f"It has {listed(tables, 20)}."
            raise JobError(f"The result has no table {quoted(table)}. {remedy}")
        [(result,)] = cursor.rows("select path from duckdb_databases() where database_name = 'result'")
        query = _query(cursor, job, table, columns)
        keep = [result, *(spec.path for spec in job.inputs().values() if spec.path)]
        with drafted(out, force=force, keep=keep) as draft:
            WRITERS[out.suffix.lower()](cursor.execute("use memory"), query, draft)


def _rows_of(job: Job) -> dict[str, tuple[str, str]]:
    """For each id column of a result: the table with those rows, and its own id column."""
    if isinstance(job, NeighboursJob):
        return {
            "source_id": ("source", id_column(job.source)),
            "target_id": ("target", id_column(job.target or job.source)),
        }
    ranked = {"source_id": ("source", "id"), "target_id": ("target", "id")}
    return ranked | {"user_id": ("users", "user_id"), "item_id": ("items", "item_id")}


def _query(db: Connection, job: Job, table: str, wanted: Sequence[str]) -> str:
    own = db.schema(f"from {sql.name(table)}").names
    # In the rows' own tables, a column such as `source_id` is the user's.
    ours = [] if table in (rows for rows, _ in _rows_of(job).values()) else own
    joins, known = {}, []
    for key, (rows, id) in _rows_of(job).items():
        if key in ours:
            others = [name for name in db.schema(f"from {rows}").names if name != id]
            known += others
            asked = [name for wish in wanted for name in others if wish == "all" or folded(wish) == folded(name)]
            if asked:
                joins[key] = {"table": rows, "id": id, "columns": list(dict.fromkeys(asked))}
    if wanted and not known:
        raise JobError(f"The result has no columns to put beside the rows of {quoted(table)}. Leave --columns out.")
    if unknown := [wish for wish in wanted if wish != "all" and folded(wish) not in map(folded, known)]:
        remedy = nearest(unknown[0], known) or f"They have {listed(list(dict.fromkeys(known)), 30)}."
        raise JobError(f"The rows have no column {listed(unknown)}. {remedy}")
    order = [name for name in ("source_id", "user_id", "rank", "target_id", "attribute") if name in ours]
    return sql.render("export/rows", table=table, own=own, joins=joins, order=order)
