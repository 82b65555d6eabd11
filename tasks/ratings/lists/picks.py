"""`diversity`, `boost` and `at_most` on top lists, through the picker of neighbours jobs."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.rounding import DECIMALS
from nearkin.tasks.common.sparse import Csr, batches, lengths, numbers, pattern, transposed
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.picks.greedy import Between
from nearkin.tasks.neighbours.picks.picker import Picker
from nearkin.tasks.neighbours.target_distance import TargetDistance
from nearkin.tasks.ratings.data.content import CONTENT_PREFIX, matching_job
from nearkin.tasks.ratings.lists.top_lists import Listed

RATINGS_AT_ONCE = 2_000_000


class ListPicker:
    """`tables` are those of `Side.for_picks`."""

    def __init__(self, job: RatingsJob, tables: Tables, ratings: Csr, options: Options) -> None:
        between: Between | None = None
        if job.diversity:
            between = _by_content(job, tables, options) if "content_rows" in tables else _by_raters(ratings)
        self.picker = Picker(job, tables, options, between)

    def __call__(self, pool: Listed, length: int) -> Listed:
        """An item's distance is 1 − its score / the user's best. Popular items, whose scores are at most 0, follow."""
        best = pool.scores[np.arange(len(pool.ranks)) - pool.ranks + 1]
        distances = np.where(best > 0, 1 - pool.scores / np.where(pool.scores > 0, best, 1), -pool.scores)
        columns = {"target_row": pool.items, "rank": pool.ranks, "distance": distances.round(DECIMALS)}
        picks = self.picker.picks(pa.table(columns | {"place": np.arange(len(distances))}), length)
        places = numbers(picks["place"])
        return Listed(pool.rows[places], pool.items[places], numbers(picks["rank"]), pool.scores[places])


def _by_content(job: RatingsJob, tables: Tables, options: Options) -> Between:
    """The distance by `items.attributes`. It is 0 for an item with no row, as a blank is no sign of a difference."""
    rows = numbers(tables["content_rows"][0])
    prepared = {name.removeprefix(CONTENT_PREFIX): tables[name] for name in tables if name.startswith(CONTENT_PREFIX)}
    distance = TargetDistance(matching_job(job, "items"), prepared, options)

    def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        first, second = rows[first], rows[second]
        return distance(np.maximum(first, 0), np.maximum(second, 0)) * (np.minimum(first, second) >= 0)

    return between


def _by_raters(ratings: Csr) -> Between:
    """1 − the cosine of two items' sets of users."""
    raters = transposed(pattern(ratings))
    counts = np.maximum(lengths(raters), 1.0)

    def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        keys = np.minimum(first, second) * np.int64(len(counts)) + np.maximum(first, second)
        pairs, places = np.unique(keys, return_inverse=True)
        low, high = np.divmod(pairs, len(counts))
        parts = batches(np.arange(len(pairs)), counts[low] + counts[high], RATINGS_AT_ONCE)
        shared = np.concatenate([lengths(raters[low[part]].multiply(raters[high[part]])) for part in parts])
        return (1 - shared / np.sqrt(counts[low] * counts[high])).round(DECIMALS)[places]

    return between
