"""Numbers and dates."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Numeric
from nearkin.tasks.common.arrays import nulls, to_numpy
from nearkin.tasks.neighbours.attributes.line import LineEncoder


class NumericEncoder(LineEncoder[Numeric]):
    def __init__(self, name: str, spec: Numeric) -> None:
        super().__init__(name, spec)
        self.kind = "date" if spec.type == "date" else "number"
        if spec.range:
            self.low, self.high = self.encode(self.job_values("range", spec.range)).to_pylist()
            if self.low > self.high:
                raise JobError(
                    f"{self.key}.range starts above its end. Write it as [{spec.range[1]}, {spec.range[0]}]."
                )

    def encode(self, values: pa.Array) -> pa.Array:
        numbers = to_numpy(values.cast(pa.int64()) if self.kind == "date" else values)
        # Halving is exact and changes no share, and the difference of two halves cannot overflow.
        return pa.array(numbers * 0.5, mask=nulls(values) if values.null_count else None)

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        features = self.encode(values)
        ends = [self.low, self.high] if self.spec.range else pc.min_max(features).as_py().values()
        return pa.table({"range": pa.array(np.array([end or 0.0 for end in ends]))}), features

    def formula(self, source: str, target: str) -> str:
        formula = super().formula(source, target)
        return f"capped({formula})" if self.spec.range else formula

    def restore(self, state: pa.Table) -> None:
        self.low, self.high = state["range"].to_pylist()
