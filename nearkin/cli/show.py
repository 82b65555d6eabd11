from dataclasses import replace
from pathlib import Path

from nearkin.cli.output import Format, print_list, say

PREVIEW_ROWS = 10


def show(result: Path, id: str, /, *, neighbours: bool = False, format: Format = "table") -> None:
    """Show one row's neighbours, or one user's recommendations.

    Parameters
    ----------
    result
        The result file.
    id
        The id or the label of a source row, a user or an item.
    neighbours
        Show neighbours even where the id is a user's, or the job has picks.
    format
        A table to read, or JSON or CSV.
    """
    from nearkin.result import Result

    with Result(result) as opened:
        print_list(opened.show(id, neighbours=neighbours), format)


def preview(result: Path) -> None:
    """Prints the start of the first row's list."""
    from nearkin.display.lists import shown_view
    from nearkin.tasks.results import RatingsResult, opened
    from nearkin.tasks.results.shown import lists_of

    reader = opened(result)
    with reader.db:
        rows = reader.users if isinstance(reader, RatingsResult) and reader.job.recommend else reader.sources
        if (first := rows.first(reader.db)) is not None:
            found = lists_of(reader).show(first)
            say(*shown_view(replace(found, rows=found.rows[:PREVIEW_ROWS], also_item=None), reader.job).parts())
