"""What `boost` takes off each target's distance."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.tables import ColumnSpec, Kind
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.ingest import Table, read_values
from nearkin.tasks.ingest.names import locate
from nearkin.tasks.ingest.parsing.formats import SAMPLE
from nearkin.tasks.ingest.parsing.values import Style
from nearkin.tasks.ingest.readers.sources import open_sheets

_KINDS: tuple[Kind, ...] = ("number", "date", "boolean")
_STYLES = Style(".", "mdy"), Style(",", "dmy")


class Boost:
    """Its columns may hold numbers, dates or booleans, and their first values say which."""

    def __init__(self, job: NeighboursJob) -> None:
        self.strengths, self.rows = job.boost, job.target or job.source
        self.kinds: dict[str, Kind] = {}

    def needs(self, others: Sequence[ColumnSpec], table: Table | None) -> list[ColumnSpec]:
        """`others` are what else the job needs of the target, and `table` is that once it has been read."""
        needs = []
        for column in self.strengths:
            other = next((need for need in others if need.column == column), ColumnSpec(column, "any", "boost"))
            # A table in memory may be a stream that can be read only once.
            if column not in self.kinds and (table or self.rows.path):
                self.kinds[column] = other.kind if other.kind in _KINDS else _kind(self._first_values(other, table))
            needs.append(ColumnSpec(column, self.kinds.get(column, other.kind), "boost", other.blanks))
        return needs

    def _first_values(self, need: ColumnSpec, table: Table | None) -> pa.Array:
        """Empty if there is no such column, which validation reports with the other faults."""
        if table:
            with suppress(JobError):
                return table.read([replace(need, kind="any")])[0].drop_null()[:SAMPLE]
        else:
            [sheet, *_] = open_sheets(self.rows, "target", [need.column])
            for place in locate(sheet.headers, [need.column], sheet.label).values():
                for part in sheet.parts():
                    if len(values := read_values(part.columns[place], "any", need.blanks).drop_null()):
                        return values[:SAMPLE]
        return pa.array([], pa.string())

    def table(self, needs: Sequence[ColumnSpec], table: Table) -> pa.Table:
        """For each row: the sum of each boost × its column scaled to 0..1. A blank counts as the less favoured end."""
        total = np.zeros(table.rows)
        columns = table.read([need for need in needs if need.key == "boost"])
        for strength, column in zip(self.strengths.values(), columns, strict=True):
            numbers = column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column
            halves = to_numpy(numbers.cast(pa.float64(), safe=False), np.nan) / 2  # so that no range overflows
            low, high = np.fmin.reduce(halves), np.fmax.reduce(halves)
            if low < high:
                total += strength * np.nan_to_num((halves - low) / (high - low), nan=strength < 0)
        return pa.table({"boost": pa.array(total.round(9))})


def _kind(values: pa.Array) -> Kind:
    return min(_KINDS, key=lambda kind: min(read_values(values, kind, style=style).null_count for style in _STYLES))
