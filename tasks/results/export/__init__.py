"""Writes one of a result's tables as a file, or loads it into a database."""

import os
from collections.abc import Sequence
from pathlib import Path

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job import Job
from nearkin.schemas.job.delivery import Delivery, is_postgres
from nearkin.schemas.job.inputs import SQLITE_URL, is_url, without_secrets
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.atomic import drafted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.publish.delivery import deliver
from nearkin.tasks.publish.outputs.tables import named_rows, table_named
from nearkin.tasks.results.export.writers import WRITERS, write_csv

__all__ = ["export_table", "write_csv"]
_SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db")


def export_table(
    db: Connection,
    job: Job,
    out: str | os.PathLike[str],
    table: str | None = None,
    columns: Sequence[str] = (),
    *,
    name: str | None = None,
    force: bool = False,
) -> None:
    """`db` has the result attached as `result`. `columns` are the rows' own, to put beside their ids, or `all`.

    `name` is the table's name where `out` is a database.
    """
    out = os.fspath(out)
    suffix = Path(out).suffix.lower()
    is_database = is_postgres(out) or out.startswith(SQLITE_URL) or (suffix in _SQLITE_SUFFIXES and not is_url(out))
    if not is_database and (suffix not in WRITERS or is_url(out)):
        suffixes = listed([*WRITERS, *_SQLITE_SUFFIXES], quote=False)
        raise JobError(f"{without_secrets(out)}: give a postgresql:// URL, or a file that ends in one of {suffixes}.")
    if name and not is_database:
        raise JobError(f"--as names a table in a database, and {out} is a file. Leave it out.")
    with db.cursor() as cursor:
        table = table_named(cursor, job, table)
        query = _query(cursor, job, table, columns)
        if is_database:
            [(run_id,)] = cursor.rows("select arg_max(run_id, run) from result.runs")
            delivery = Delivery.model_construct(to=out.removeprefix(SQLITE_URL), table=table, name=name)
            deliver(cursor, job, delivery, run_id, query if columns else None)
            return
        [(result,)] = cursor.rows("select path from duckdb_databases() where database_name = 'result'")
        keep = [result, *(spec.path for spec in job.inputs().values() if spec.path)]
        with drafted(Path(out), force=force, keep=keep) as draft:
            WRITERS[suffix](cursor, query, draft)


def _query(db: Connection, job: Job, table: str, wanted: Sequence[str]) -> str:
    own = db.schema(f"from result.main.{sql.name(table)}").names
    # In the rows' own tables, a column such as `source_id` is the user's.
    ours = [] if table in (rows for rows, _ in named_rows(job).values()) else own
    joins, known = {}, []
    for key, (rows, id) in named_rows(job).items():
        if key in ours:
            others = [name for name in db.schema(f"from result.main.{rows}").names if name != id]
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
