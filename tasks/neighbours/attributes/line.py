"""What numbers, dates, levels and booleans share: each value is a position on a line."""

from typing import TypeVar

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.attributes import Boolean, Numeric, Ordinal
from nearkin.sql import literal
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.index.forms import Form, Line

Spec = TypeVar("Spec", Numeric, Ordinal, Boolean)


class LineEncoder(Encoder[Spec]):
    macros = ("line",)
    low, high = 0.0, 1.0

    def formula(self, source: str, target: str) -> str:
        span = f", {literal(self.low)}, {literal(self.high)}" if self.spec.match.endswith("soft") else ""
        return f"{self.spec.match}({source}, {target}{span})"

    def form(self, targets: pa.Array) -> Form:
        width = self.high - self.low
        return Line(to_numpy(targets, np.nan), self.low, width if self.spec.match.endswith("soft") else 0)

    def query_features(self, sources: pa.Array) -> np.ndarray:
        position = to_numpy(sources)
        goal, _, hardness = self.spec.match.partition("_")
        with np.errstate(divide="ignore", over="ignore"):
            cost = 1 / (np.maximum(position, self.high) - np.minimum(position, self.low))
        if hardness == "hard":
            cost[:] = np.inf
        return Line.query_features(position, above=0 if goal == "min" else cost, below=0 if goal == "max" else cost)
