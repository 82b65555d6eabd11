"""A predicted rating, from the neighbours that have a rating for the pair:

baseline + Σ weight × (the neighbour's rating − its baseline) / (Σ weight + damping)
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.rounding import DECIMALS
from nearkin.tasks.common.sparse import Csr, batches, entries_of, row_codes
from nearkin.tasks.ratings.models.baseline import Baseline

NEIGHBOURS_AT_ONCE = 2**18


class Predictions(NamedTuple):
    baseline: np.ndarray
    support: np.ndarray
    weight: np.ndarray
    """Σ weight."""
    pull: np.ndarray
    """Σ weight × deviation."""
    scale: tuple[float, float]

    def damped(self, damping: float) -> np.ndarray:
        shift = np.divide(self.pull, self.weight + damping, out=np.zeros(len(self.pull)), where=self.support > 0)
        return np.clip(np.round(self.baseline + shift, DECIMALS), *self.scale)


@dataclass(frozen=True)
class Predictor:
    baseline: Baseline
    pairs: np.ndarray
    """For each rating, its user × the number of items + its item. They rise."""
    deviations: np.ndarray
    """Each rating − its baseline."""
    links: Csr
    """Each listed neighbour's weight."""
    neighbours_of: str
    scale: tuple[float, float]

    @classmethod
    def of(cls, ratings: Csr, baseline: Baseline, links: Csr, neighbours_of: str) -> "Predictor":
        pairs = row_codes(ratings) * np.int64(ratings.shape[1]) + ratings.indices
        scale = ratings.data.min(), ratings.data.max()
        return cls(baseline, pairs, baseline.deviations(ratings).data, links, neighbours_of, scale)

    def __call__(self, users: np.ndarray, items: np.ndarray) -> Predictions:
        """For pairs of codes, of which −1 is an unknown user or item."""
        sums = np.zeros((3, len(users)))
        known = np.flatnonzero((users >= 0) & (items >= 0) & (len(self.pairs) > 0))
        own = (users if self.neighbours_of == "users" else items)[known]
        for part in batches(known, self.links.indptr[own + 1] - self.links.indptr[own], NEIGHBOURS_AT_ONCE):
            sums[:, part] = self._sums(users[part], items[part])
        return Predictions(self.baseline(users, items), sums[0].astype(np.int32), sums[1], sums[2], self.scale)

    def _sums(self, users: np.ndarray, items: np.ndarray) -> list[np.ndarray]:
        width = np.int64(len(self.baseline.items) - 1)
        entries, asked = entries_of(self.links, users if self.neighbours_of == "users" else items)
        neighbours = self.links.indices[entries]
        wanted = (
            neighbours * width + items[asked] if self.neighbours_of == "users" else users[asked] * width + neighbours
        )
        # A batch is mostly of a few users, and a search among their ratings alone is quicker.
        first, last = np.searchsorted(self.pairs, [wanted.min(initial=2**62), wanted.max(initial=0)])
        places = np.minimum(first + np.searchsorted(self.pairs[first:last], wanted), len(self.pairs) - 1)
        rated = np.flatnonzero(self.pairs[places] == wanted)
        weights = self.links.data[entries[rated]]
        terms = None, weights, weights * self.deviations[places[rated]]
        return [np.bincount(asked[rated], term, len(users)) for term in terms]
