"""Chooses rows of a result by a user's SQL condition."""

import duckdb
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import listed
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.database import Connection


def ids_where(db: Connection, table: str, id: str, where: str) -> pa.Array:
    """The ids of the rows that meet the condition, which may name any column of their table."""
    rows = f"from result.{table}"
    try:
        # Parsing it as an expression keeps it from being anything more.
        return whole(db.table(f"{rows} select {sql.name(id)} where {duckdb.SQLExpression(where)}")[0])
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        columns = listed([f"{name} {of}" for name, of in db.types(rows).items()], 30, quote=False)
        raise JobError(
            f"The condition `{where}` fails on the table `{table}`. {str(error).splitlines()[0]}\n"
            f"Write it in DuckDB's SQL, with text in 'single quotes'. The columns are {columns}."
        ) from None
