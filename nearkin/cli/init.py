import re
import shlex
import sys
from pathlib import Path

from nearkin.schemas.errors import JobError


def init(
    source: str,
    target: str | None = None,
    /,
    *,
    out: Path | None = None,
    sheet: str | None = None,
    table: str | None = None,
    encoding: str | None = None,
    neighbours: bool = False,
    force: bool = False,
) -> None:
    """Propose a job from a table, and say which columns it leaves out.

    Parameters
    ----------
    source
        The rows to find neighbours for, or a table of ratings: a file, a glob or a URL.
    target
        The rows to find them among. Default: the source.
    out
        The job file to write. Default: the table's name with .yaml, in this folder.
    sheet
        The sheet, where a workbook has several.
    table
        The table, where a DuckDB file has several.
    encoding
        The encoding, where it is not UTF-8, UTF-16 or Windows' Western one.
    neighbours
        Compare the rows by their columns, even if the table looks like ratings.
    force
        Replace the job file if it exists.
    """
    from nearkin.schemas.job.inputs import without_secrets
    from nearkin.tasks.propose.job_text import write_job

    name = re.sub(r"[*?]", "", Path(without_secrets(source)).name.partition(".")[0]).strip("-_ ")
    out = out or Path(f"{name or 'job'}.yaml")
    reading = {key: value for key, value in {"sheet": sheet, "table": table, "encoding": encoding}.items() if value}
    try:
        text = write_job([source, target] if target else [source], reading, out, force=force, ratings=not neighbours)
    except JobError as error:
        options = dict.fromkeys(re.findall(r"`(sheet|table|encoding):", str(error)))
        raise JobError(*error.faults, *(f"For `nearkin init`, that is --{key}." for key in options)) from None
    print(without_secrets(text), flush=True)
    print(f"Wrote {out}. Next: nearkin run {shlex.quote(str(out))}", file=sys.stderr)
