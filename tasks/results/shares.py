"""Splits listed pairs' distances among their attributes, as the view `contributions` does, but far sooner."""

import json
from collections.abc import Sequence
from queue import Empty, SimpleQueue

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.scoring import Scorer
from nearkin.tasks.results.features import StoredFeatures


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
    """Gives each weighted attribute's distance between one source and a few targets.

    Planning the query takes far longer than running it. DuckDB keeps a plan only if it scans no table, so the
    features go in as parameters.
    """

    def __init__(self, features: StoredFeatures) -> None:
        attributes = features.weighted
        self._names = {"source": [a.s for a in attributes], "target": [a.t for a in attributes]}
        types = {
            side: features.db.types(f"select {', '.join(names)} from result.internal.{side}")
            for side, names in self._names.items()
        }
        blanks = {*self._names["source"], *self._names["target"]}
        pairs = sql.render("neighbours/pairs", job=features.job, attributes=attributes, blanks=blanks, apart=True)
        self._prepare = sql.render("results/score_list", pairs=pairs, **types)
        self._scorer = Scorer(attributes, features.options)
        self._idle: SimpleQueue[Connection] = SimpleQueue()

    def apart(self, source: pa.Table, targets: pa.Table) -> np.ndarray:
        """A row for each attribute and a column for each target. NaN where an attribute is left out."""
        [own] = source.select(self._names["source"]).to_pylist()
        others = [row | {"pair": pair} for pair, row in enumerate(targets.select(self._names["target"]).to_pylist())]
        try:
            cursor = self._idle.get_nowait()
        except Empty:
            cursor = self._scorer.db.cursor().execute(self._prepare)
        rows = cursor.rows(f"execute score_list({sql.literal(json.dumps(own))}, {sql.literal(json.dumps(others))})")
        self._idle.put(cursor)
        distances = np.full((len(own), len(others)), np.nan)
        for pair, *found in rows:
            distances[:, pair] = np.array(found, float)
        return distances
