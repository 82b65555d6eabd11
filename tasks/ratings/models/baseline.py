"""The baseline of a rating: the mean + the user's bias + the item's bias, and latent factors where it has them.

The biases minimise Σ (rating − baseline)² + shrinkage × Σ bias², by alternating least squares.
"""

from dataclasses import dataclass

import numpy as np

from nearkin.tasks.common.sparse import Csr, column_counts, lengths, pattern, row_codes, row_sums, with_data

BIAS_SWEEPS = 10
ROWS_PER_BATCH = 20_000


@dataclass(frozen=True)
class Baseline:
    """`users` and `items` have a row each: the bias, then the factors. A last row of zeros serves the code −1."""

    mean: float
    users: np.ndarray
    items: np.ndarray

    def __call__(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        expected = self.mean + self.users[:, 0][users] + self.items[:, 0][items]
        if self.users.shape[1] > 1:
            for start in range(0, len(users), ROWS_PER_BATCH):
                part = slice(start, start + ROWS_PER_BATCH)
                expected[part] += np.einsum("ij,ij->i", self.users[users[part], 1:], self.items[items[part], 1:])
        return expected

    def deviations(self, ratings: Csr) -> Csr:
        return with_data(ratings, ratings.data - self(row_codes(ratings), ratings.indices))


def fit_biases(ratings: Csr, user_shrinkage: float, item_shrinkage: float, prior: np.ndarray | float = 0.0) -> Baseline:
    """Least squares, with each bias pulled towards 0 (an item's, towards `prior`) as by so many more ratings."""
    mean, rated = float(ratings.data.sum() / max(ratings.nnz, 1)), pattern(ratings)
    centred = with_data(ratings, ratings.data - mean)
    user_sums, item_sums = row_sums(centred), np.ones(ratings.shape[0]) @ centred + item_shrinkage * prior
    user_counts, item_counts = lengths(ratings) + user_shrinkage, column_counts(ratings) + item_shrinkage
    users = np.zeros(ratings.shape[0])
    for _ in range(BIAS_SWEEPS):
        items = (item_sums - users @ rated) / item_counts
        users = (user_sums - rated @ items) / user_counts
    return Baseline(mean, np.append(users, 0)[:, None], np.append(items, 0)[:, None])


def user_bias(baseline: Baseline, items: np.ndarray, ratings: np.ndarray, shrinkage: float) -> float:
    """The bias that `fit_biases` gives a user with these ratings."""
    return float((ratings - baseline.mean - baseline.items[items, 0]).sum() / (len(items) + shrinkage))
