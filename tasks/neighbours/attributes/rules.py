"""The columns of `within` and `differ`, each as a required category that has no weight. A blank equals nothing."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.attributes import Categorical
from nearkin.tasks.common.arrays import starts_of, to_numpy
from nearkin.tasks.neighbours.attributes.categorical import CategoricalEncoder
from nearkin.tasks.neighbours.attributes.words import UNKNOWN, coded
from nearkin.tasks.neighbours.index.forms import Form
from nearkin.tasks.neighbours.index.sets import Overlap, Vectors


class RuleEncoder(CategoricalEncoder):
    """A blank in the source is a value that no target has."""

    rule: str

    def __init__(self, column: str) -> None:
        super().__init__(column, Categorical(type="categorical", weight=0, required=0))
        self.key = self.rule

    def encode(self, values: pa.Array) -> pa.Array:
        return coded(np.maximum(super().encode(values).fill_null(UNKNOWN), UNKNOWN))


class WithinEncoder(RuleEncoder):
    rule = "within"


class DifferEncoder(RuleEncoder):
    """A blank target passes, so its feature is not null but UNKNOWN."""

    rule = "differ"

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        state, codes = super().fit(values)
        return state, codes.fill_null(UNKNOWN)

    def formula(self, source: str, target: str) -> str:
        return f"same_category({source}, {target})"

    def form(self, targets: pa.Array) -> Form:
        return Overlap(self.query_features(targets), len(self.vocabulary), ratio=None, sets=True)

    def query_features(self, sources: pa.Array) -> Vectors:  # type: ignore[override]
        codes = to_numpy(sources)
        known = codes != UNKNOWN
        return Vectors(starts_of(known), codes[known], np.ones(known.sum()), np.ones(len(codes)))
