"""Latent factors p and q for the residuals r that the biases leave, by alternating least squares.

They minimise Σ (r − p·q)² + penalty × (Σ |p|² + Σ |q|²), with r in units of its standard deviation.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from nearkin.tasks.common.sparse import Csr, lengths, pattern, transposed, with_data
from nearkin.tasks.ratings.models.baseline import ROWS_PER_BATCH, Baseline

FACTORS = 12
SWEEPS = 6


def add_factors(biases: Baseline, ratings: Csr, penalty: float) -> Baseline:
    return next(factor_path(biases, ratings, [penalty], SWEEPS))


def factor_path(biases: Baseline, ratings: Csr, penalties: Iterable[float], sweeps: int) -> Iterator[Baseline]:
    """The baseline with factors for each penalty in turn. Each fit starts from the one before it."""
    residuals = biases.deviations(ratings)
    deviation = residuals.data.std() or 1.0
    by_user = with_data(residuals, residuals.data / deviation)
    by_item = transposed(by_user)
    items, rated = np.zeros((ratings.shape[1], FACTORS)), lengths(by_item) > 0
    items[rated] = np.random.default_rng(0).normal(0, 0.1, (rated.sum(), FACTORS))
    users = None
    for penalty in penalties:
        users = ridge_rows(by_user, items, penalty) if users is None else users
        # The users come last, so that a basket's factors are those of a user with the same ratings.
        for _ in range(sweeps):
            items = ridge_rows(by_item, users, penalty)
            users = ridge_rows(by_user, items, penalty)
        yield replace(
            biases,
            users=np.hstack([biases.users, np.pad(users * deviation, ((0, 1), (0, 0)))]),
            items=np.hstack([biases.items, np.pad(items, ((0, 1), (0, 0)))]),
        )


def ridge_rows(rows: Csr, others: np.ndarray, penalty: float) -> np.ndarray:
    """Each row's ridge regression on the factors of its columns, `others`."""
    first, second = np.triu_indices(FACTORS)
    products = others[:, first] * others[:, second]
    solved = rows @ others
    # With one entry x at the factors q, the solution is xq / (|q|² + penalty). Many rows have just one.
    single = lengths(rows) == 1
    solved[single] /= np.square(others[rows.indices[rows.indptr[:-1][single]]]).sum(axis=1, keepdims=True) + penalty
    several = np.flatnonzero(lengths(rows) > 1)
    triangle = np.empty((FACTORS, FACTORS), int)
    triangle[first, second] = triangle[second, first] = np.arange(len(first))
    for start in range(0, len(several), ROWS_PER_BATCH):
        part = several[start : start + ROWS_PER_BATCH]
        gram = (pattern(rows[part]) @ products + penalty * (first == second))[:, triangle]
        solved[part] = np.linalg.solve(gram, solved[part, :, None])[..., 0]
    return solved


def user_factors(items: np.ndarray, residuals: np.ndarray, penalty: float) -> np.ndarray:
    """As `ridge_rows`, for one user whose items have these factors."""
    return np.linalg.solve(items.T @ items + penalty * np.eye(FACTORS), residuals @ items)
