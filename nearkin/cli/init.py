import re
import shlex
import sys
from pathlib import Path
from typing import Literal

from nearkin.schemas.errors import JobError


def init(
    source: str,
    target: str | None = None,
    /,
    *,
    out: Path | None = None,
    sheet: str | None = None,
    table: str | None = None,
    query: str | None = None,
    target_table: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    quoting: Literal["doubled", "backslash", "escaped", "none"] | None = None,
    quote: str | None = None,
    header: str | None = None,
    header_row: int | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    years_from: int | None = None,
    neighbours: bool = False,
    different: bool = False,
    meaning: bool = False,
    force: bool = False,
) -> None:
    """Propose a job from a table, and say which columns it leaves out.

    Parameters
    ----------
    source
        The rows to find neighbours for, or a table of ratings: a file, a glob, a URL or a database.
    target
        The rows to find them among, or the items of the ratings. Default: the source.
    out
        The job file to write. Default: the table's name with .yaml, in this folder.
    sheet
        The sheet, where a workbook has several.
    table
        The table, where a database has several.
    query
        In place of --table: a query in the database's own SQL.
    target_table
        The target's table or sheet, where it is another.
    encoding
        The encoding of a text file. Default: detected.
    delimiter
        What stands between the cells of a text file. Default: detected.
    quoting
        How a text file writes a quotation mark in a cell. Default: detected.
    quote
        The quotation mark round a text file's cells. Default: detected.
    header
        The column names, with commas between them, for a file that has none.
    header_row
        The number of the row with the column names. Default: detected.
    decimal
        The decimal mark, where the numbers read both ways.
    date_order
        Whether the day, the month or the year comes first, where the dates read several ways.
    years_from
        The earliest year that two digits may stand for.
    neighbours
        Compare the rows by their columns, even if the table looks like ratings.
    different
        Look for similar rows, even if the two tables seem to list the same things.
    meaning
        Compare free text by its meaning, with a sentence model. Needs nearkin[meaning].
    force
        Replace the job file if it exists.
    """
    from nearkin.schemas.job.inputs import is_url, without_secrets
    from nearkin.tasks.propose.guess import Allowed
    from nearkin.tasks.propose.job_text import write_job

    options: dict[str, object] = {"sheet": sheet, "table": table, "query": query, "encoding": encoding}
    options |= {"delimiter": delimiter, "quoting": quoting, "quote": quote, "header_row": header_row}
    options |= {"header": header and [name.strip() for name in header.split(",")]}
    options |= {"decimal": decimal, "date_order": date_order, "years_from": years_from}
    reading = {key: value for key, value in options.items() if value}
    tables = {"source": {"path": source} | reading}
    if target_table:
        own = {key: value for key, value in reading.items() if key != "query"}
        tables["target"] = {"path": target or source} | own | {"sheet" if sheet else "table": target_table}
    elif target:
        tables["target"] = {"path": target} | reading
    stem = table if table and is_url(source) else Path(without_secrets(source)).name.partition(".")[0]
    out = out or Path(f"{re.sub(r'[*?/]', '', stem).strip('-_ ') or 'job'}.yaml")
    try:
        text = write_job(
            tables, out, Allowed(ratings=not neighbours, linking=not different, meaning=meaning), force=force
        )
    except JobError as error:
        keys = re.findall(f"`({'|'.join(options)})[:`]", str(error))
        hints = (f"For `nearkin init`, that is --{key.replace('_', '-')}." for key in dict.fromkeys(keys))
        raise JobError(*error.faults, *hints) from None
    print(without_secrets(text), flush=True)
    print(f"Wrote {out}. Next: nearkin run {shlex.quote(str(out))}", file=sys.stderr)
