"""A prediction is the baseline plus the weighted mean of the neighbours' deviations from theirs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nearkin.tasks.common.sparse import Csr, numbers, table, to_table
from nearkin.tasks.ratings.models.baseline import Baseline
from nearkin.tasks.ratings.search.searcher import Searcher


class Predictions(NamedTuple):
    baseline: np.ndarray
    support: np.ndarray
    weight: np.ndarray
    """Σ weight over the neighbours who have a rating."""
    pull: np.ndarray
    """Σ weight × deviation."""
    scale: tuple[float, float]

    def damped(self, damping: float) -> np.ndarray:
        shift = np.divide(self.pull, self.weight + damping, out=np.zeros(len(self.pull)), where=self.support > 0)
        return np.clip(np.round(self.baseline + shift, 9), *self.scale)


@dataclass
class Predictor:
    searcher: Searcher
    ratings: Csr
    baseline: Baseline
    links: Csr
    """Each listed neighbour's weight."""
    neighbours_of: str

    @cached_property
    def _tables(self) -> dict[str, pa.Table]:
        sides = ("own", "other") if self.neighbours_of == "users" else ("other", "own")
        return {
            "links": to_table(self.links, "source", "target", "weight"),
            "deviations": to_table(self.baseline.deviations(self.ratings), *sides, "deviation"),
        }

    def __call__(self, users: np.ndarray, items: np.ndarray) -> Predictions:
        """For pairs of codes, of which −1 is an unknown user or item."""
        own, other = (users, items) if self.neighbours_of == "users" else (items, users)
        asked = table({"place": np.arange(len(users)), "own": own, "other": other})
        found = self.searcher.query("support", self._tables | {"asked": asked})
        sums = np.zeros((3, len(users)))
        sums[:, numbers(found["place"])] = [numbers(found[name]) for name in ("support", "weight", "pull")]
        scale = self.ratings.data.min(), self.ratings.data.max()
        return Predictions(self.baseline(users, items), sums[0].astype(np.int32), sums[1], sums[2], scale)
