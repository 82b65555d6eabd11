"""Finds rows with identical features, which the index need not search for, or among, more than once."""

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.tasks.common.arrays import taken_rows, to_numpy
from nearkin.tasks.neighbours.scoring import Scorer

LEAST_ROWS = 2000
"""Among fewer, looking for copies takes longer than searching them would."""


def copies(scorer: Scorer, features: pa.Table, harmless: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its first identical row and how many come before it.

    Groups of up to `harmless` rows are passed over. Hashes find the others cheaply, and SQL then compares their values.
    """
    first, earlier = np.arange(len(features)), np.zeros(len(features), np.int64)
    if len(features) <= max(harmless, LEAST_ROWS):
        return first, earlier
    hashes = to_numpy(scorer.fetch("select hash(*columns(*)) from features", {"features": features})[0])
    ordered = np.sort(hashes)
    repeated = ordered[harmless:][ordered[harmless:] == ordered[:-harmless]]
    if len(repeated) > min(len(features) // 8, 1000):
        rows = np.flatnonzero(np.isin(hashes, repeated))
        query = sql.render("neighbours/copies", columns=features.column_names)
        found = scorer.fetch(query, {"suspects": taken_rows(features, rows).append_column("row", pa.array(rows))})
        suspects, firsts, earliers = map(to_numpy, found.columns)
        first[suspects], earlier[suspects] = firsts, earliers
    return first, earlier
