"""Categories, as codes."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Categorical
from nearkin.sql import literal
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.words import BLANK, UNKNOWN, Vocabulary, coded, distinct, fold
from nearkin.tasks.neighbours.index.forms import Form, Line
from nearkin.tasks.neighbours.index.sets import code_form


class CategoricalEncoder(Encoder[Categorical]):
    macros = ("categorical",)

    def __init__(self, name: str, spec: Categorical) -> None:
        super().__init__(name, spec)
        given: dict[frozenset[str], float] = {}
        for first, second, distance in spec.pairs:
            pair = frozenset([fold(first), fold(second)])
            if "" in pair or given.setdefault(pair, distance if len(pair) == 2 else 0) != distance:
                raise JobError(
                    f'{self.key}.pairs cannot give "{first}" and "{second}" the distance {distance:g}. '
                    "List each pair of two different values once, in either order."
                )
        self.by_value = len(given) > 30
        # Codes on a line sort into blocks of one value each, which suits a filter however many values it has.
        self.filters = spec.required is not None and spec.required < 1 and not spec.pairs

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        places, texts = distinct(values)
        words = list(map(fold, texts))
        seen = Vocabulary(sorted(words))
        named = [fold(value) for pair in self.spec.pairs for value in pair[:2]] + [fold(self.spec.prevalent or "")]
        vocabulary = Vocabulary([*seen.codes, *(word for word in named if seen.code(word) == UNKNOWN)])
        codes = np.array([seen.code(word) for word in words], np.int32)
        return pa.table({"word": vocabulary.words()}), coded(codes[places])

    def restore(self, state: pa.Table) -> None:
        self.vocabulary = Vocabulary(state["word"].to_pylist())
        if (prevalent := self.vocabulary.code(fold(self.spec.prevalent or ""))) != BLANK:
            self.neutral = prevalent
        self.near: dict[int, dict[int, float]] = {}
        for first, second, distance in self.spec.pairs:
            one, other = self.vocabulary.code(fold(first)), self.vocabulary.code(fold(second))
            if one != other:
                self.near.setdefault(one, {})[other] = self.near.setdefault(other, {})[one] = distance
        self.alternatives = 1 + max(map(len, self.near.values()), default=0)

    def encode(self, values: pa.Array) -> pa.Array:
        return coded(self.vocabulary.encode(values))

    def formula(self, source: str, target: str) -> str:
        if not self.near:
            return f"category_distance({source}, {target})"
        pairs = [(one << 32) + other for one, others in self.near.items() for other in others]
        distances = ", ".join(literal(distance) for others in self.near.values() for distance in others.values())
        return f"paired_distance({source}, {target}, {pairs}::bigint[], [{distances}])"

    def form(self, targets: pa.Array) -> Form:
        if self.filters:
            return Line(to_numpy(targets.cast(pa.float64()), np.nan))
        return code_form(to_numpy(targets, UNKNOWN), len(self.vocabulary))

    def query_features(self, sources: pa.Array) -> np.ndarray:
        own = to_numpy(sources, UNKNOWN)
        if self.filters:
            return Line.query_features(own, above=np.inf, below=np.inf)
        lookup = np.full((len(own), self.alternatives, 2), -1.0)
        lookup[:, 0, 0], lookup[:, 0, 1] = own, 0
        if self.near:
            order = np.argsort(own)
            codes, firsts = np.unique(own[order], return_index=True)
            for code, rows in zip(codes, np.split(order, firsts[1:]), strict=False):
                if others := self.near.get(code):
                    lookup[rows, 1 : 1 + len(others)] = list(others.items())
        return lookup
