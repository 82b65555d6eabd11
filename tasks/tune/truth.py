"""Which pairs are good, and how good a source's list is. Sources and targets are rows of one trial."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.special import stdtrit

from nearkin.tasks.common.sparse import Csr, from_table, lengths
from nearkin.tasks.evaluate.metrics import accuracies


def ranks(lists: pa.Table, shape: tuple[int, int]) -> Csr:
    """What a ranker listed, with a row for each source and a column for each target."""
    return from_table(lists.select(["source_row", "target_row", "rank"]), shape)


@dataclass(frozen=True)
class Labels:
    """A good neighbour has its source's label. The labels are codes, and NaN where blank."""

    sources: np.ndarray
    targets: np.ndarray

    @property
    def judged(self) -> np.ndarray:
        """The sources of which something is known."""
        return np.flatnonzero(~np.isnan(self.sources))

    def of_sources(self, rows: np.ndarray) -> "Labels":
        return Labels(self.sources[rows], self.targets)

    def good(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.sources[sources] == self.targets[targets]

    def scores(self, listed: Csr, k: int) -> dict[str, np.ndarray]:
        """For each judged source. The first score is the one to raise. A neighbour with no label is passed over."""
        sources, targets = listed.nonzero()
        same = np.bincount(sources, self.good(sources, targets), len(self.sources))
        labelled = np.bincount(sources, ~np.isnan(self.targets[targets]), len(self.sources))
        return {"same label": (same / np.maximum(labelled, 1))[self.judged]}


@dataclass(frozen=True)
class Matches:
    """A good neighbour is one of its source's known matches."""

    known: Csr

    @property
    def judged(self) -> np.ndarray:
        return np.flatnonzero(lengths(self.known))

    def of_sources(self, rows: np.ndarray) -> "Matches":
        return Matches(self.known[rows])

    def good(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.known[sources, targets] > 0 if len(sources) else np.zeros(0, bool)

    def scores(self, listed: Csr, k: int) -> dict[str, np.ndarray]:
        precision, recall, ndcg = accuracies(listed, self.known, self.judged, k)
        return {f"nDCG@{k}": ndcg, f"precision@{k}": precision, f"recall@{k}": recall}


Truth = Labels | Matches


def is_gain(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether the same sources score higher by more than chance would give one time in twenty."""
    gains = after - before
    return len(gains) > 1 and bool(gains.mean() > stdtrit(len(gains) - 1, 0.95) * gains.std(ddof=1) / len(gains) ** 0.5)
