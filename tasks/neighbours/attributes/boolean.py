"""True or false, as 1 or 0."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.attributes import Boolean
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.neighbours.attributes.line import LineEncoder
from nearkin.tasks.neighbours.index.forms import Form
from nearkin.tasks.neighbours.index.sets import FewCodes


class BooleanEncoder(LineEncoder[Boolean]):
    kind = "boolean"

    def __init__(self, name: str, spec: Boolean) -> None:
        super().__init__(name, spec)
        self.neutral = 0.0 if spec.asymmetric else None

    def encode(self, values: pa.Array) -> pa.Array:
        return values.cast(pa.float64())

    def form(self, targets: pa.Array) -> Form:
        """Bits are quicker to compare than positions, where no direction is free."""
        if self.spec.match.startswith("equal"):
            return FewCodes(to_numpy(targets, -1).astype(int), 2)
        return super().form(targets)

    def query_features(self, sources: pa.Array) -> np.ndarray:
        if self.spec.match.startswith("equal"):
            return np.column_stack([to_numpy(sources), np.zeros(len(sources))])[:, None]
        return super().query_features(sources)
