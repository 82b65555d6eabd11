"""The ratings that a job holds out from itself: a seeded random part, or the latest."""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.sparse import Csr, column_counts, entries_of, filter_entries, from_ordered, lengths, row_codes
from nearkin.tasks.evaluate.splits import time_cut
from nearkin.tasks.ratings.data.history import in_order
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.models.recency import later_counts

# More ratings or lists than these add time and no knowledge.
MOST_RATINGS, MOST_LISTS = 1_000_000, 6_000
RANDOM_SHARE, LATEST_SHARE = 0.15, 0.1
# A list is scored on its user's next few ratings. Where users are few, each is scored again on the few after those.
NEXT_RATINGS, WANTED_LISTS, MOST_TURNS = 5, 2_500, 10


class Holdout(NamedTuple):
    """The other fields have a row for each list to score."""

    training: Matrix
    known: Csr
    """The ratings that the list is made from."""
    later: np.ndarray | None
    """For each of those, how many of them came after it."""
    held: Csr
    """The ratings that it should find."""


def sample_of(matrix: Matrix) -> Matrix:
    """All the ratings of a seeded sample of the users, without the users and items that then have none."""
    sizes = lengths(matrix.ratings)
    users = np.random.default_rng(0).permutation(len(sizes))
    wanted = np.zeros(len(sizes), bool)
    wanted[users[: 1 + np.searchsorted(np.cumsum(sizes[users]), MOST_RATINGS)]] = True
    sample = matrix.only(wanted.repeat(sizes))
    users, items = np.flatnonzero(lengths(sample.ratings)), np.flatnonzero(column_counts(sample.ratings))
    return Matrix(
        sample.users.take(users), sample.items.take(items), sample.ratings[users][:, items], 0, sample.history
    )


def at_random(ratings: Csr) -> np.ndarray:
    """For each rating, whether it is held out."""
    return np.random.default_rng(0).random(ratings.nnz) < RANDOM_SHARE


def random_holdout(matrix: Matrix) -> Holdout:
    chosen = at_random(matrix.ratings)
    training, held = matrix.only(~chosen), filter_entries(matrix.ratings, chosen)
    users = _thinned(np.flatnonzero((lengths(training.ratings) > 0) & (lengths(held) > 0)))
    return Holdout(training, training.ratings[users], None, held[users])


def latest_holdout(matrix: Matrix, repeats_count: bool) -> Holdout:
    """Trains on what was known at one moment. With `repeats_count`, a list should also find what is chosen again."""
    ratings, history = matrix.ratings, matrix.history
    assert history
    cut = time_cut(history.times if repeats_count else history.firsts, LATEST_SHARE)
    training, is_known, users = matrix.until(cut), history.firsts <= cut, row_codes(ratings)
    values, times = ratings.data.copy(), history.next_after(cut)
    coming = np.flatnonzero((history.lasts > cut) if repeats_count else ~is_known)
    coming = coming[in_order(users[coming], times[coming])]
    turns = np.full(ratings.nnz, MOST_TURNS)
    turns[coming] = (np.arange(len(coming)) - np.searchsorted(users[coming], users[coming])) // NEXT_RATINGS
    values[is_known], times[is_known] = training.ratings.data, training.last_times

    # One list for each user and turn, the first turns first. A newcomer's first turn has nothing to go on.
    asked = coming[
        (turns[coming] < MOST_TURNS) & ((turns[coming] > 0) | (lengths(training.ratings) > 0)[users[coming]])
    ]
    lists = np.unique(turns[asked] * ratings.shape[0] + users[asked])
    lists = _thinned(lists[: max(WANTED_LISTS, np.searchsorted(lists, ratings.shape[0]))])
    turn, user = np.divmod(lists, ratings.shape[0])
    entries, rows = entries_of(ratings, user)

    def part(wanted: np.ndarray, given: np.ndarray) -> Csr:
        at = entries[wanted]
        return from_ordered(given[at], rows[wanted], ratings.indices[at], (len(lists), ratings.shape[1]))

    before = is_known[entries] | (turns[entries] < turn[rows])
    known = part(before, values)
    later = later_counts(known, times[entries[before]])
    return Holdout(training, known, later, part(turns[entries] == turn[rows], ratings.data))


def _thinned(lists: np.ndarray) -> np.ndarray:
    return lists[np.linspace(0, len(lists), min(len(lists), MOST_LISTS), endpoint=False, dtype=int)]
