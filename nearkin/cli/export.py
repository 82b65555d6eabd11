import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def export(
    result: Path,
    /,
    *,
    out: str,
    table: str | None = None,
    name: Annotated[str | None, Parameter(name="--as")] = None,
    columns: str = "",
    force: bool = False,
) -> None:
    """Write one of a result's tables as CSV, Parquet, XLSX or JSON Lines, or load it into a database.

    Parameters
    ----------
    result
        The result file.
    out
        A file that ends in .csv, .parquet, .xlsx or .jsonl, a postgresql:// URL, or an SQLite file (.sqlite, .db).
    table
        The table. Default: recommendations or picks where the result has them, else neighbours.
    name
        The table's name in the database. Default: its name in the result.
    columns
        The rows' own columns to put beside their ids, with commas between them, or `all`.
    force
        Replace the file if it exists.
    """
    from nearkin.schemas.job.inputs import without_secrets
    from nearkin.tasks.publish.result_file import open_result
    from nearkin.tasks.results.export import export_table

    db, job = open_result(result)
    wanted = [column.strip() for column in columns.split(",") if column.strip()]
    with db:
        export_table(db, job, out, table, wanted, name=name, force=force)
    print(f"Wrote {without_secrets(out)}.", file=sys.stderr)
