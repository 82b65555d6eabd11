"""Numbers and dates: on their own scale, by their logarithms, or by their places among the target's values."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Numeric
from nearkin.tasks.common.arrays import nulls, to_numpy
from nearkin.tasks.neighbours.attributes.line import LineEncoder

DAY = 86_400e6
"""In microseconds."""
JUST_OUTSIDE = 1e-11
"""Too little to show in a distance, and enough to fail `required: true`."""


class NumericEncoder(LineEncoder[Numeric]):
    def __init__(self, name: str, spec: Numeric) -> None:
        super().__init__(name, spec)
        self.kind = "date" if spec.type == "date" else "number"
        # A hard match only asks which value is greater, and the values themselves say that exactly.
        self.scale = spec.scale if spec.match.endswith("soft") else "range"
        self.range = self.job_values("range", spec.range) if spec.range else None
        if spec.range and np.diff(halves(self.range))[0] < 0:
            raise JobError(f"{self.key}.range starts above its end. Write it as [{spec.range[1]}, {spec.range[0]}].")

    def encode(self, values: pa.Array) -> pa.Array:
        positions = halves(values)
        if self.scale == "log":
            positions = np.sign(positions) * np.log1p(np.abs(positions) / (DAY if self.kind == "date" else 1) * 2)
        elif self.scale == "rank":
            beyond = JUST_OUTSIDE if self.spec.required == 0 else 0
            positions = np.interp(positions, self.knots, self.places, self.places[0] - beyond, self.places[-1] + beyond)
        return pa.array(positions, mask=nulls(values) if values.null_count else None)

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        if self.scale == "rank":
            self.knots, self.places = _mean_places(halves(values.drop_null()))
        features = self.encode(values)
        ends = pc.min_max(features if self.range is None else self.encode(self.range)).as_py().values()
        state = {"range": pa.array(np.array([end or 0.0 for end in ends]))}
        if self.scale == "rank":  # as lists in the first of the state's two rows
            state |= {"knots": pa.array([self.knots, None]), "places": pa.array([self.places, None])}
        return pa.table(state), features

    def restore(self, state: pa.Table) -> None:
        self.low, self.high = state["range"].to_pylist()
        if self.scale == "rank":
            self.knots, self.places = (to_numpy(state[name][0].values) for name in ("knots", "places"))

    def formula(self, source: str, target: str) -> str:
        formula = super().formula(source, target)
        return f"capped({formula})" if self.spec.range else formula


def halves(values: pa.Array) -> np.ndarray:
    """Half of each number, or of each time in microseconds.

    Halving is exact and changes no share, and the difference of two halves cannot overflow.
    """
    return to_numpy(values.cast(pa.int64()) if pa.types.is_temporal(values.type) else values) * 0.5


def _mean_places(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values in order, and the place of each from 0 to 1. Equal values share their mean place."""
    knots, counts = np.unique(values if len(values) else [0.0], return_counts=True)
    return knots, (np.cumsum(counts) - (counts + 1) / 2) / max(len(values) - 1, 1)
