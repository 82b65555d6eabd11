"""What is known of a trial's rows, and how good each source's list is by it.

`lists` are what a ranker gives: `source_row`, `target_row`, `rank` and `distance`.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.special import stdtrit

from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.sparse import Csr, from_table, lengths
from nearkin.tasks.evaluate.metrics import accuracies


def ranks(lists: pa.Table, shape: tuple[int, int]) -> Csr:
    """The lists with a row for each source and a column for each target."""
    return from_table(lists.select(["source_row", "target_row", "rank"]), shape)


@dataclass(frozen=True)
class LabelledRows:
    """Each source's label and each target's, NaN where it is blank. A neighbour with no label is passed over."""

    sources: np.ndarray
    targets: np.ndarray

    @property
    def judged(self) -> np.ndarray:
        """The sources of which something is known."""
        return np.flatnonzero(~np.isnan(self.sources))

    def of_sources(self, rows: np.ndarray) -> Self:
        return replace(self, sources=self.sources[rows])

    def labelled(self, lists: pa.Table) -> list[np.ndarray]:
        """The sources, targets and distances of the listed pairs whose target has a label."""
        columns = [to_numpy(lists[name]) for name in ("source_row", "target_row", "distance")]
        return [column[~np.isnan(self.targets[columns[1]])] for column in columns]


class Labels(LabelledRows):
    """A good neighbour has its source's label. The labels are codes."""

    sign = 1
    """Of a change in the first score that is a gain."""

    def outcomes(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each pair is good."""
        return self.sources[sources] == self.targets[targets]

    def scores(self, lists: pa.Table, k: int) -> dict[str, np.ndarray]:
        """For each judged source. The first score is the one to improve."""
        sources, targets, _ = self.labelled(lists)
        same = np.bincount(sources, self.outcomes(sources, targets), len(self.sources))
        return {"same label": (same / np.maximum(np.bincount(sources, minlength=len(same)), 1))[self.judged]}


class Amounts(LabelledRows):
    """A good list has its source's number as its weighted mean, which is what `predict` gives."""

    sign = -1

    def outcomes(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """By how much each target's number exceeds its source's."""
        return self.targets[targets] - self.sources[sources]

    def scores(self, lists: pa.Table, k: int) -> dict[str, np.ndarray]:
        """A source with no labelled neighbour gets the targets' median."""
        sources, targets, distances = self.labelled(lists)
        count = len(self.sources)
        has_equal = np.bincount(sources, distances == 0, count) > 0
        weights = np.where(has_equal[sources], distances == 0, 1 / np.where(distances, distances, 1))
        sums, totals = (np.bincount(sources, terms, count) for terms in (weights * self.targets[targets], weights))
        estimates = np.where(totals > 0, sums / np.where(totals, totals, 1), np.nanmedian(self.targets))
        return {"mean absolute error": abs(estimates - self.sources)[self.judged]}


@dataclass(frozen=True)
class Matches:
    """A good neighbour is one of its source's known matches."""

    known: Csr
    sign = 1

    @property
    def judged(self) -> np.ndarray:
        return np.flatnonzero(lengths(self.known))

    def of_sources(self, rows: np.ndarray) -> "Matches":
        return Matches(self.known[rows])

    def outcomes(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.known[sources, targets] > 0 if len(sources) else np.zeros(0, bool)

    def scores(self, lists: pa.Table, k: int) -> dict[str, np.ndarray]:
        precision, recall, ndcg = accuracies(ranks(lists, self.known.shape), self.known, self.judged, k)
        return {f"nDCG@{k}": ndcg, f"precision@{k}": precision, f"recall@{k}": recall}


Truth = Labels | Amounts | Matches


def is_gain(before: np.ndarray, after: np.ndarray, sign: int) -> bool:
    """Whether the same sources score better by more than chance would give one time in twenty."""
    gains = sign * (after - before)
    return len(gains) > 1 and bool(gains.mean() > stdtrit(len(gains) - 1, 0.95) * gains.std(ddof=1) / len(gains) ** 0.5)
