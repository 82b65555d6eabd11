"""A low-rank link between any two items, from a truncated SVD of the degree-normalised matrix, as in GF-CF.

V holds the leading right singular vectors of X / (activity^¼ × popularity^0.35), and σ their singular values.

    link(i, j) = (popularity(j) / popularity(i))^0.35 × Σ over f of V(i, f) × V(j, f) / σ(f)²

The walk's links are dominated by the first few vectors. Dividing by σ² adds the finer ones that they drown.
"""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.tasks.common.sparse import Csr, as_float32, entries_of, lengths, transposed
from nearkin.tasks.common.threads import in_parallel

ACTIVITY_POWER, POPULARITY_POWER = 0.25, 0.35
MOST_FACTORS, ITEMS_PER_FACTOR, RATINGS_PER_FACTOR = 448, 16, 500
# Only so many items have factors, the most popular. It bounds their memory at 90 MB.
MOST_ITEMS = 50_000
ITERATIONS = 3
# Threads share out blocks of these fixed sizes, so that their number changes no digit.
BLOCK_COLUMNS, BLOCK_ROWS = 32, 4_096
PAIRS_AT_ONCE = 512
CALIBRATION_ITEMS = 500


class LowRank(NamedTuple):
    """link(i, j) = sources[i] × targets[j] × factors[rows[i]] · factors[rows[j]]."""

    factors: np.ndarray
    rows: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    """Both are 0 for an item with no factors."""

    def between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The links from each of these items to each of those."""
        products = self.factors[self.rows[sources]] @ self.factors[self.rows[targets]].T
        return products * self.sources[sources, None] * self.targets[targets]

    def scores(self, taste: Csr, items: np.ndarray) -> np.ndarray:
        """Σ over i of taste(u, i) × link(i, j), for each j in the user's row of `items`."""
        weights = (taste.data * self.sources[taste.indices]).astype(np.float32)
        users = Csr((weights, self.rows[taste.indices], taste.indptr), (len(items), len(self.factors))) @ self.factors
        products, rows = np.empty(items.shape, np.float32), self.rows[items]
        step = max(1, PAIRS_AT_ONCE // items.shape[1])
        for start in range(0, len(items), step):
            part = slice(start, start + step)
            np.vecdot(self.factors[rows[part]], users[part, None], out=products[part])
        return products * self.targets[items]

    def scaled_like(self, links: Csr, popularity: np.ndarray, weight: float) -> "LowRank":
        """With a rated item's links `weight` times as large, on average, as its `links` to the same items."""
        ratings = np.linspace(0, popularity.sum(), CALIBRATION_ITEMS, endpoint=False)
        theirs = ours = 0.0
        for item in np.searchsorted(np.cumsum(popularity), ratings, side="right")[:, None]:
            entries, _ = entries_of(links, item)
            theirs += abs(links.data[entries]).sum()
            ours += abs(self.between(item, links.indices[entries])).sum()
        return self._replace(sources=self.sources * np.float32(weight * theirs / ours if ours else 0))


def fit_low_rank(values: Csr, popularity: np.ndarray, threads: int) -> LowRank:
    items = np.sort(np.argsort(-popularity, kind="stable")[: min(MOST_ITEMS, np.count_nonzero(popularity))])
    degrees = np.maximum(lengths(values), 1) ** -ACTIVITY_POWER, np.maximum(popularity, 1) ** -POPULARITY_POWER
    matrix = as_float32(values, values.data * degrees[0].repeat(lengths(values)) * degrees[1][values.indices])
    count = max(1, min(MOST_FACTORS, len(items) // ITEMS_PER_FACTOR, values.nnz // RATINGS_PER_FACTOR))
    rows, (sources, targets) = np.zeros(len(popularity), np.int32), np.zeros((2, len(popularity)), np.float32)
    rows[items], sources[items], targets[items] = np.arange(len(items)), degrees[1][items], 1 / degrees[1][items]
    with threadpool_limits(1, "blas"):
        return LowRank(scaled_vectors(matrix[:, items], count, threads), rows, sources, targets)


def scaled_vectors(matrix: Csr, count: int, threads: int) -> np.ndarray:
    """V / σ for about the `count` leading right singular vectors, by subspace iteration from a seeded start."""
    back = transposed(matrix)
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], count), np.float32)
    image = np.empty_like(basis)
    column_blocks = [slice(start, start + BLOCK_COLUMNS) for start in range(0, count, BLOCK_COLUMNS)]
    row_blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, len(basis), BLOCK_ROWS)]

    def multiply(source: np.ndarray, out: np.ndarray) -> None:
        def block(columns: slice) -> None:
            out[:, columns] = back @ (matrix @ source[:, columns])

        in_parallel(block, column_blocks, threads)

    def rotate(other: np.ndarray, floor: float) -> None:
        """Turns and scales the basis so that basisᵀ × other becomes the identity. Noise below `floor` is dropped."""
        gram = sum(in_parallel(lambda rows: (basis[rows].T @ other[rows]).astype(float), row_blocks, threads))
        values, vectors = np.linalg.eigh(gram)
        turn = (vectors / np.sqrt(np.where(values > floor * values[-1], values, np.inf))).astype(np.float32)
        in_parallel(lambda rows: np.matmul(basis[rows], turn, out=basis[rows]), row_blocks, threads)

    for iteration in range(ITERATIONS):
        multiply(basis, basis)
        if iteration:
            rotate(basis, 1e-7)
    multiply(basis, image)
    rotate(image, 1e-5)
    return basis
