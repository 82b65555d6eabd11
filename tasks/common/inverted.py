"""Sparse vectors and their inverted index, for ratings, tags and text."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.compiled import compiled


class Sparse(NamedTuple):
    """Row i holds `values[starts[i]:starts[i + 1]]` at `columns[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


@compiled
def invert(rows: Sparse, width: int) -> Sparse:
    """For each of `width` columns, the rows that have it, in rising order."""
    starts = np.zeros(width + 1, np.int64)
    for column in rows.columns:
        starts[column + 1] += 1
    starts = np.cumsum(starts)
    inverted = Sparse(starts, np.empty(len(rows.columns), np.int32), np.empty_like(rows.values))
    ends = starts[:-1].copy()
    for row in range(len(rows.starts) - 1):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            place = ends[rows.columns[entry]]
            inverted.columns[place] = row
            inverted.values[place] = rows.values[entry]
            ends[rows.columns[entry]] += 1
    return inverted
