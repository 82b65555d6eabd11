"""Intervals of numbers, dates or times of day. A feature has `low` and `high`, which are infinite at an open end."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Interval
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.sql import literal
from nearkin.tasks.common.arrays import nulls, to_numpy
from nearkin.tasks.ingest import ROW, Table
from nearkin.tasks.ingest.cells import spelled
from nearkin.tasks.ingest.findings import Finding
from nearkin.tasks.neighbours.attributes.base import Encoder, Side
from nearkin.tasks.neighbours.attributes.numeric import DAY, halves
from nearkin.tasks.neighbours.index.forms import Intervals

TIMES = "times of day"


class IntervalEncoder(Encoder[Interval]):
    kind = "endpoint"
    macros = ("interval",)
    holds: str | None = None
    """What the ends are: numbers, dates or times of day."""

    def column_names(self, side: Side) -> Sequence[str]:
        return getattr(self.spec, side) or self.spec.source or self.spec.target or ()

    def shown(self, cells: Sequence[str]) -> str:
        start, end = cells
        return f"coalesce({start} || ' to ' || {end}, 'from ' || {start}, 'up to ' || {end})"

    def inspect(self, table: Table, side: Side) -> None:
        start, end = self.needs(side)
        if start.column in table.names and end.column in table.names:
            rows, starts, ends = table.read([ColumnSpec(ROW, "any", self.key), start, end])
            self.holds = self._held(self.combine([starts, ends]))
            if (backwards := _backwards(starts, ends)).any():
                problem = f"before their row's {quoted(start.column)}"
                remedy = "Correct the rows, and leave an open end blank."
                found = Finding(end.column, problem, remedy, to_numpy(rows), spelled(ends))
                table.findings.append(found.among(backwards))

    def combine(self, columns: Sequence[pa.Array]) -> pa.Array:
        blank = nulls(columns[0]) & nulls(columns[1])
        return pa.StructArray.from_arrays(columns, ["start", "end"], mask=pa.array(blank))

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        self.holds = self._held(values)
        ends = np.concatenate(self._ends(values))
        ends = ends[np.isfinite(ends)] if values.null_count < len(values) else np.zeros(1)
        state = pa.table({"range": [ends.min(), ends.max()], "holds": pa.array([self.holds] * 2, pa.string())})
        self.restore(state)
        return state, self.encode(values)

    def restore(self, state: pa.Table) -> None:
        (self.first, self.last), self.holds = state["range"].to_pylist(), state["holds"][0].as_py()
        self.period = DAY / 2 if self.holds == TIMES else 0.0

    def _held(self, values: pa.Array) -> str | None:
        kinds = {self.holds, *map(_held_in, values.flatten())} - {None}
        if len(kinds) > 1:
            found = " and ".join(sorted(map(str, kinds)))
            raise JobError(f"{self.key} has both {found} among its ends. Write one kind in all its columns.")
        return next(iter(kinds), None)

    def _ends(self, values: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        starts, ends = values.flatten()
        low, high = np.where(nulls(starts), -np.inf, halves(starts)), np.where(nulls(ends), np.inf, halves(ends))
        if self._held(values) == TIMES:
            day = DAY / 2
            low[low == day] = 0
            high[high < low] += day
        elif _backwards(starts, ends).any():
            raise JobError(f"{self.key} ends before it starts. Correct it, or leave an open end blank.")
        return low, high

    def encode(self, values: pa.Array) -> pa.Array:
        low, high = self._ends(values)
        if self.period and self.spec.measure == "gap":  # on a clock, an endless interval would touch every other
            low, high = np.maximum(low, 0), np.where(np.isinf(high), self.period, high)
        return pa.StructArray.from_arrays([pa.array(low), pa.array(high)], ["low", "high"], mask=values.is_null())

    def formula(self, source: str, target: str) -> str:
        daily, shift = "daily_" if self.period else "", literal(self.period)
        if self.spec.measure == "gap":
            return f"gap_distance({daily}gap({source}, {target}, {shift}), {literal(self.last - self.first)})"
        ends = f"{literal(self.first)}, {literal(self.last)}"
        s, t = (f"closed({x}, {source}, {ends}, {shift})" for x in (source, target))
        overlap = f"{daily}overlap({s}, {t}, {shift})"
        lengths = {"source": f"extent({s})", "target": f"extent({t})"}
        union = f"{lengths['source']} + {lengths['target']} - {overlap}"
        whole = union if self.spec.measure == "jaccard" else lengths[self.spec.coverage_of]
        return f"uncovered({overlap}, {whole}, {daily}gap({s}, {t}, {shift}))"

    def form(self, targets: pa.Array) -> Intervals:
        of_target = self.spec.measure == "coverage" and self.spec.coverage_of == "target"
        low, high = (to_numpy(ends, np.nan) for ends in targets.flatten())
        measure: Any = "target_coverage" if of_target else self.spec.measure
        return Intervals(
            low, np.minimum(high, self._latest_end(low, high)), measure, self.first, self.last, self.period
        )

    def query_features(self, sources: pa.Array) -> np.ndarray:
        low, high = map(to_numpy, sources.flatten())
        if self.spec.measure != "gap":
            low, high = (
                np.where(np.isinf(low), np.minimum(self.first, high), low),
                np.where(np.isinf(high), np.minimum(np.maximum(self.last, low), self._latest_end(low, high)), high),
            )
        return np.column_stack([low, high])

    def _latest_end(self, low: np.ndarray, high: np.ndarray) -> np.ndarray | float:
        """On a clock an open interval lasts a day at most, or it would pass the same hours twice."""
        return np.where(np.isinf(high), low + self.period, np.inf) if self.period else np.inf


def _held_in(column: pa.Array) -> str | None:
    if column.null_count == len(column):
        return None
    return TIMES if pa.types.is_time(column.type) else "dates" if pa.types.is_temporal(column.type) else "numbers"


def _backwards(starts: pa.Array, ends: pa.Array) -> np.ndarray:
    """Marks the intervals that end before they start. Times of day cannot: they cross midnight."""
    if starts.type != ends.type or pa.types.is_time(starts.type):
        return np.zeros(len(starts), bool)
    return (halves(ends) < halves(starts)) & ~nulls(starts) & ~nulls(ends)
