"""Splits listed pairs' distances among their attributes, as the view `contributions` does, but far sooner."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.scoring import numbered
from nearkin.tasks.results.features import StoredFeatures
from nearkin.tasks.results.prepared_scorer import PreparedScorer


def shares(job: NeighboursJob, attributes: Sequence[Attribute], apart: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each attribute's share of each pair's total: weight × dʳ over the sum of those, or 0 where the total is 0.

    `apart` has a row for each attribute and a column for each pair. Under supremum, the largest terms split 1.
    """
    weights, supremum = np.array([[attribute.weight] for attribute in attributes]), job.metric == "supremum"
    terms = weights * np.where(np.isnan(apart), 0, apart) ** (1 if supremum else job.power)
    if supremum:
        terms = (terms >= terms.max(axis=0) * (1 - 1e-12)).astype(float)
    return np.divide(terms, terms.sum(axis=0), out=np.zeros_like(terms), where=totals > 0)


class ListScorer:
    """Gives each weighted attribute's distance between one source and a few targets."""

    def __init__(self, features: StoredFeatures) -> None:
        attributes = features.weighted
        self._source, self._target = [a.s for a in attributes], [a.t for a in attributes]
        blanks = {*self._source, *self._target}
        self._query = sql.render("neighbours/pairs", job=features.job, attributes=attributes, blanks=blanks, apart=True)
        self._scorer = PreparedScorer(attributes, features.options)

    def apart(self, source: pa.Table, targets: pa.Table) -> np.ndarray:
        """A row for each attribute and a column for each target. NaN where an attribute is left out."""
        own = source.select(self._source).take(np.zeros(len(targets), np.int32))
        pairs = pa.table(own.columns + targets.select(self._target).columns, self._source + self._target)
        pair, *found = self._scorer.fetch_again(self._query, {"pairs": numbered(pairs, "pair")}).columns
        distances = np.full((len(self._source), len(targets)), np.nan)
        distances[:, pair.to_numpy()] = [column.to_numpy() for column in found]
        return distances
