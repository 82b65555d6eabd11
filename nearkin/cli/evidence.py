"""What `tune` and `evaluate` share for a neighbours job."""

from dataclasses import dataclass

from cyclopts import Parameter


@Parameter(name="*")
@dataclass(frozen=True)
class Known:
    """What is known of good neighbours.

    Parameters
    ----------
    label
        A column that neighbours should share or, if it holds amounts, estimate well.
    pairs
        A table of known good matches, such as clicks or hires.
    ratings
        A table of the sources' ratings of the targets or, for one table against itself, of users' ratings of its rows.
    columns
        Their columns, as SOURCE,TARGET or USER,ITEM,RATING, unless they are named as usual.
    categories
        Match the label although it holds numbers.
    """

    label: str | None = None
    pairs: str | None = None
    ratings: str | None = None
    columns: str | None = None
    categories: bool = False
