"""What time says of an item and of a user's taste.

    recent popularity(j) = Σ over j's ratings of 2^(−age / half_life)
    lift(j)              = j's share of the recent popularity / its share of all ratings
    recency(u, i)        = (1 + the number of u's ratings after i)^−recency_power, scaled to a mean of 1

A rating's age is the share of all ratings that came after it, so the unit of time does not matter.
"""

import numpy as np

from nearkin.tasks.common.sparse import Csr, lengths, row_codes, row_sums, with_data
from nearkin.tasks.ratings.data.matrix import Matrix

PERIODS = {1: "today", 7: "this week", 30: "this month", 365: "this year"}
# An item's share of all ratings counts so many more, so that a few recent ratings lift it little.
LIFT_SHRINKAGE = 8
# The lift of an item that nobody has rated lately.
LEAST_LIFT = 0.05


def ages(times: np.ndarray) -> np.ndarray:
    """`times` are whole numbers from 0 on, as in a History."""
    return 1 - np.cumsum(np.bincount(times))[times] / len(times)


def recent_popularity(ratings: Csr, rating_ages: np.ndarray, half_life: float) -> np.ndarray:
    return np.bincount(ratings.indices, np.exp2(-rating_ages / half_life), ratings.shape[1])


def recent_period(matrix: Matrix, half_life: float) -> tuple[int | None, np.ndarray]:
    """The period that a reason speaks of, in days, and for each rating whether it falls in it.

    It is the shortest of PERIODS that covers two half-lives. Where times are no dates, it is those two alone.
    """
    latest, days = ages(matrix.last_times) <= 2 * half_life, matrix.days_ago
    period = None if days is None else next((length for length in PERIODS if length > days[latest].max()), None)
    return period, latest if days is None or period is None else days < period


def lift(recent: np.ndarray, popularity: np.ndarray) -> np.ndarray:
    return LEAST_LIFT + recent * (popularity.sum() / recent.sum()) / (popularity + LIFT_SHRINKAGE)


def later_counts(ratings: Csr, times: np.ndarray) -> np.ndarray:
    """For each rating, how many its user gave after it."""
    keys = row_codes(ratings) * (times.max(initial=0) + np.int64(1)) + times
    return ratings.indptr[1:].repeat(lengths(ratings)) - np.searchsorted(np.sort(keys), keys, side="right")


def recency(ratings: Csr, later: np.ndarray, power: float) -> np.ndarray:
    weights, sizes = (1.0 + later) ** -power, lengths(ratings)
    return weights * sizes.repeat(sizes) / row_sums(with_data(ratings, weights)).repeat(sizes)
