"""What a rating would be before any neighbour is asked: the mean, two biases and, where they help, latent factors."""

from dataclasses import dataclass, replace

import numpy as np

from nearkin.tasks.common.sparse import Csr, column_counts, lengths, pattern, row_codes, row_sums, transposed, with_data

BIAS_SWEEPS = 10
FACTORS = 12
FACTOR_SWEEPS = 6
ROWS_PER_BATCH = 50_000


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


def add_factors(biases: Baseline, ratings: Csr, penalty: float) -> Baseline:
    """Alternating least squares on what the biases leave over, in units of its spread, so that scale is no matter."""
    residuals = biases.deviations(ratings)
    spread = residuals.data.std() or 1.0
    by_user = with_data(residuals, residuals.data / spread)
    by_item = transposed(by_user)
    items, rated = np.zeros((ratings.shape[1], FACTORS)), lengths(by_item) > 0
    items[rated] = np.random.default_rng(0).normal(0, 0.1, (rated.sum(), FACTORS))
    for _ in range(FACTOR_SWEEPS):
        users = _solve(by_user, items, penalty)
        items = _solve(by_item, users, penalty)
    return replace(
        biases,
        users=np.hstack([biases.users, np.pad(users * spread, ((0, 1), (0, 0)))]),
        items=np.hstack([biases.items, np.pad(items, ((0, 1), (0, 0)))]),
    )


def _solve(rows: Csr, others: np.ndarray, penalty: float) -> np.ndarray:
    """Each row's ridge regression on the factors of its columns."""
    first, second = np.triu_indices(FACTORS)
    products = others[:, first] * others[:, second]
    solved = []
    for start in range(0, rows.shape[0], ROWS_PER_BATCH):
        part = rows[start : start + ROWS_PER_BATCH]
        gram = np.empty((part.shape[0], FACTORS, FACTORS))
        gram[:, first, second] = gram[:, second, first] = pattern(part) @ products + penalty * (first == second)
        solved.append(np.linalg.solve(gram, (part @ others)[..., None])[..., 0])
    return np.concatenate(solved)
