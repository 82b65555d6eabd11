"""Chooses rows of a result by a user's SQL condition, which means here what it means in a job's `where`."""

from collections.abc import Iterable

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.database import Connection, connect
from nearkin.tasks.ingest import ingest
from nearkin.tasks.ingest.names import mentioned


def ids_where(db: Connection, table: str, id: str, where: str) -> pa.Array:
    """The ids of the rows that meet the condition, which may name any column of their table."""
    columns, words = list(db.types(f"from result.{table}")), {word.lower() for word in [id, *mentioned(where)]}

    def among(names: Iterable[str]) -> pa.Array:
        rows, need = (
            db.table(f"select {', '.join(map(sql.name, names))} from result.{table}"),
            ColumnSpec(id, "id", "id"),
        )
        with connect() as workspace:
            kept = ingest(workspace, table, Input(data=rows, where=where), [need])
            if kept.faults:
                raise JobError(*kept.faults)
            return kept.read([need])[0]

    try:
        return among(column for column in columns if column.lower() in words)
    except JobError:
        # With every column, the message can list them all.
        return among(columns)
