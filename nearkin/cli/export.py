import sys
from pathlib import Path


def export(result: Path, /, *, out: Path, table: str | None = None, columns: str = "", force: bool = False) -> None:
    """Write one of a result's tables as CSV, Parquet, XLSX or JSON Lines.

    Parameters
    ----------
    result
        The result file.
    out
        The file to write. Its name ends in .csv, .parquet, .xlsx or .jsonl.
    table
        The table. Default: recommendations or picks where the result has them, else neighbours.
    columns
        The rows' own columns to put beside their ids, with commas between them, or `all`.
    force
        Replace the file if it exists.
    """
    from nearkin.tasks.publish.result_file import open_result
    from nearkin.tasks.results.export import export_table

    db, job = open_result(result)
    with db:
        export_table(db, job, out, table, [name.strip() for name in columns.split(",") if name.strip()], force=force)
    print(f"Wrote {out}.", file=sys.stderr)
