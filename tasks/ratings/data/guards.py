"""Refuses tables of ratings that would give a wrong result without a word."""

from collections.abc import Sequence

import numpy as np

from nearkin.schemas.errors import JobError
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.ingest import Table

_NINES = (99, 999, 9999)
# A scale of ratings ends at this or below, where a row of nines is taken for a placeholder.
_LONGEST_SCALE = 20


def refuse_unnamed_ratings(table: Table, needs: Sequence[ColumnSpec]) -> None:
    """Read as views, a table of ratings would count each dislike in an item's favour."""
    used = {table.names.get(need.column) for need in needs}
    for column in table.columns:
        if column.strip().lower() in ("rating", "ratings") and column not in used:
            raise JobError(
                f"{table.label} has a column {quoted(column)}, which the job does not name.\n"
                f"Add `rating: {column}` to ratings or, if each row is just a view or a purchase, `rating: null`."
            )


def refuse_placeholder(label: str, ratings: np.ndarray, *, wide: bool) -> None:
    """For a long table, or a wide one with no blank cell, in which some number may stand for a blank."""
    if not len(ratings) or not (found := placeholder(ratings, wide)):
        return
    value, sign = found
    raise JobError(
        f"{label}: {'the table has no blank cell, and ' * wide}{sign}.\n"
        f'If {value:g} means "not rated", add missing_value: {value:g} to ratings.'
        " If it is a rating, add missing_value: null."
    )


def placeholder(ratings: np.ndarray, wide: bool) -> tuple[float, str] | None:
    """The number that seems to stand for a blank, if there is one, and what gives it away."""
    low, high = ratings.min(), ratings.max()
    if low < 0 and (ratings[ratings < 0] == low).all():
        # Thumbs of −1 and 1 are ratings. A sheet that is full of them and of zeros is less likely than one with gaps.
        are_thumbs = high <= 1 and not (wide and (ratings == 0).any())
        if (low == -1 and not are_thumbs) or (high > 0 and -low > max(high, 1)):
            return low, f"{low:g} is the only negative rating"
    if high in _NINES and low < high and abs(ratings[ratings < high]).max() <= _LONGEST_SCALE:
        return high, f"{high:g} lies far above the other ratings"
    if wide and (ratings == 0).mean() > 0.5:
        return 0, "most of the ratings are 0"
    return None
