"""EASE: a ridge regression of each item's column of X on all the other columns.

With P = (XᵀX + λI)⁻¹, link(i, j) = −P(i, j) / P(j, j), and link(j, j) = 0. λ is the penalty × the mean of XᵀX's
diagonal. The inverse has a row and a column for each item, so only the most popular items take part.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.tasks.common.sparse import Csr, as_float32, filter_entries, from_ordered, lengths, shares

# Between these numbers of items, those with so many ratings take part. The walk does as well for the rest.
FEWEST_ITEMS, MOST_ITEMS, FEWEST_RATINGS = 500, 2_000, 10
LINKS = 200


class Ease:
    """Holds XᵀX, which all penalties share."""

    def __init__(self, values: Csr, popularity: np.ndarray) -> None:
        self.items, self.popularity = regressed_items(popularity), popularity
        columns = as_float32(values, values.data)[:, self.items]
        self.gram = (columns.T @ columns).toarray()
        self._fitted: dict[float, tuple[Csr, float]] = {}

    def weights(self, penalty: float) -> np.ndarray:
        """link(i, j) among `items`."""
        from scipy.linalg import inv

        gram = self.gram.copy()
        gram[np.diag_indices_from(gram)] += penalty * gram.diagonal().mean()
        # The last digits of an inverse depend on the number of threads, and a result must not.
        with threadpool_limits(1, "blas"):
            weights = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
        weights /= -weights.diagonal().copy()
        np.fill_diagonal(weights, 0)
        return weights

    def _largest_weights(self, penalty: float) -> tuple[Csr, float]:
        """Each item's largest links, of either sign, and what the least popular items hand out."""
        items, weights, count = self.items, self.weights(penalty), len(self.popularity)
        sizes, counts = abs(weights), self.popularity[items]
        least = np.partition(sizes, -min(LINKS, len(items)))[:, [-min(LINKS, len(items))]]
        sources, targets = np.nonzero((sizes >= least) & (sizes > 0))
        links = from_ordered(weights[sources, targets], items[sources], items[targets], (count, count))
        return links, np.maximum(weights[counts == counts.min()], 0).sum(axis=1).mean()

    def links(self, penalty: float, walk: Csr) -> Csr:
        """An item that takes no part keeps its links from `walk`, scaled to hand out as much as the least popular."""
        if penalty not in self._fitted:
            self._fitted[penalty] = self._largest_weights(penalty)
        links, mass = self._fitted[penalty]
        rare = filter_entries(walk, ~np.isin(np.arange(walk.shape[0]), self.items).repeat(lengths(walk)))
        return links + as_float32(rare, mass * shares(rare))


def regressed_items(popularity: np.ndarray) -> np.ndarray:
    count = np.clip(np.count_nonzero(popularity >= FEWEST_RATINGS), FEWEST_ITEMS, MOST_ITEMS)
    most_popular = np.argsort(-popularity, kind="stable")[: min(count, np.count_nonzero(popularity))]
    return np.sort(most_popular).astype(np.int32)
