from pathlib import Path

from nearkin.cli.output import Format, for_programs, say
from nearkin.schemas.errors import JobError


def query(
    result: Path,
    /,
    *values: str,
    k: int | None = None,
    where: str | None = None,
    neighbours: bool = False,
    format: Format = "table",
) -> None:
    """Find the neighbours of a row that is in no table.

    Parameters
    ----------
    result
        The result file.
    values
        The row, as column=value. Columns that are not given are blank.
    k
        How many neighbours to list. Default: as the job.
    where
        An SQL condition on the target's columns. Only targets that meet it are listed.
    neighbours
        List the nearest, even where the job has picks.
    format
        A table to read, or JSON or CSV.
    """
    from nearkin.display.lists import query_view
    from nearkin.tasks.results import NeighboursResult, of_kind, opened

    asked = _row(values)
    reader = of_kind(opened(result), NeighboursResult, "query")
    with reader.db:
        found = reader.queries.described(reader.queries.nearest(asked, k, where, reader.list_table(neighbours)), asked)
    if format == "table":
        say(*query_view(found, where).parts())
    else:
        for_programs(found, format)


def _row(values: tuple[str, ...]) -> dict[str, str]:
    if not values:
        raise JobError("Describe the row as column=value, such as diet=vegan minutes=20.")
    row: dict[str, str] = {}
    for word in values:
        column, equals, value = word.partition("=")
        if not equals:
            raise JobError(f'"{word}" is not column=value. Put quotes round a value with spaces in it.')
        if column in row:
            raise JobError(f'"{column}" is given twice. Give it one value.')
        row[column] = value
    return row
