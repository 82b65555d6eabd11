"""Reads the target columns that `boost`, `at_most` and `capacity` name, as tables with a row for each target."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.job.picks import Picking
from nearkin.schemas.tables import Check, ColumnSpec, Kind
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.rounding import DECIMALS
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ingest import Table, read_values
from nearkin.tasks.ingest.names import locate
from nearkin.tasks.ingest.parsing.formats import SAMPLE
from nearkin.tasks.ingest.parsing.values import Style
from nearkin.tasks.ingest.readers.sources import open_sheets
from nearkin.tasks.neighbours.attributes.words import distinct, fold

_BOOST_KINDS: tuple[Kind, ...] = ("number", "date", "boolean")
_STYLES = Style(".", "mdy"), Style(",", "dmy")
_COUNTS = Check(
    lambda values: pc.and_(pc.greater_equal(values, 0), pc.equal(values, pc.floor(values))),
    "not whole numbers of 0 or more",
    "Correct the rows, or leave a cell blank where there is no limit.",
)


def pick_tables(job: Picking) -> list[str]:
    """The names of the tables that `PickColumns.tables` gives for this job."""
    return [key for key in ("boost", "at_most", "capacity") if getattr(job, key, None)]


class PickColumns:
    def __init__(self, job: Picking, target: Input) -> None:
        self.job, self.target = job, target
        self.capacity: int | str | None = getattr(job, "capacity", None)
        self.boost_kinds: dict[str, Kind] = {}

    def needs(self, others: Sequence[ColumnSpec], table: Table | None) -> list[ColumnSpec]:
        """The columns to read. `others` are what else the job reads of the target, and `table` is that, once read."""

        def spec(column: str, kind: Kind, key: str) -> ColumnSpec:
            return ColumnSpec(column, kind, key, next((other.blanks for other in others if other.column == column), ()))

        needs = [spec(column, self._boost_kind(column, others, table), "boost") for column in self.job.boost]
        needs += [spec(column, "text", "at_most") for column in self.job.at_most]
        if isinstance(self.capacity, str):
            needs.append(replace(spec(self.capacity, "number", "capacity"), checks=[_COUNTS]))
        return needs

    def tables(self, needs: Sequence[ColumnSpec], table: Table) -> Tables:
        """A table for each key in use, in the order of the target's rows. `needs` includes those from `needs`."""

        def read(key: str) -> list[pa.Array]:
            return table.read([need for need in needs if need.key == key])

        found = {}
        if self.job.boost:
            boosts = map(_boost, self.job.boost.values(), read("boost"))
            found["boost"] = pa.table({"boost": np.round(sum(boosts), DECIMALS)})
        if self.job.at_most:
            found["at_most"] = pa.table({f"group{place}": _groups(own) for place, own in enumerate(read("at_most"))})
        if self.capacity:
            places = to_numpy(read("capacity")[0], np.inf) if isinstance(self.capacity, str) else self.capacity
            found["capacity"] = pa.table({"capacity": np.full(table.rows, places, float)})
        return found

    def _boost_kind(self, column: str, others: Sequence[ColumnSpec], table: Table | None) -> Kind:
        """A boost's column may hold numbers, dates or booleans. Its first values say which."""
        other = next((need for need in others if need.column == column), ColumnSpec(column, "any", "boost"))
        # A table in memory may be a stream that can be read only once.
        if column not in self.boost_kinds and (table or self.target.path):
            known = other.kind in _BOOST_KINDS
            self.boost_kinds[column] = other.kind if known else _likeliest_kind(self._first_values(other, table))
        return self.boost_kinds.get(column, other.kind)

    def _first_values(self, need: ColumnSpec, table: Table | None) -> pa.Array:
        """Empty if there is no such column, which validation reports with the other faults."""
        if table:
            with suppress(JobError):
                return table.read([replace(need, kind="any")])[0].drop_null()[:SAMPLE]
        else:
            [sheet, *_] = open_sheets(self.target, "target", [need.column])
            for place in locate(sheet.headers, [need.column], sheet.label).values():
                for part in sheet.parts():
                    if len(values := read_values(part.columns[place], "any", need.blanks).drop_null()):
                        return values[:SAMPLE]
        return pa.array([], pa.string())


def _likeliest_kind(values: pa.Array) -> Kind:
    return min(_BOOST_KINDS, key=lambda kind: min(read_values(values, kind, style=s).null_count for s in _STYLES))


def _boost(strength: float, column: pa.Array) -> np.ndarray:
    """The strength × the column scaled to 0..1. A blank counts as the less favoured end."""
    numbers = column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column
    halves = to_numpy(numbers.cast(pa.float64(), safe=False), np.nan) / 2  # so that no range overflows
    low, high = np.fmin.reduce(halves), np.fmax.reduce(halves)
    if not low < high:
        return np.zeros(len(column))
    return strength * np.nan_to_num((halves - low) / (high - low), nan=strength < 0)


def _groups(column: pa.Array) -> pa.Array:
    """A code for each value, compared as categories are. A blank has none."""
    places, texts = distinct(column)
    return pa.array([fold(text) or None for text in texts], pa.string()).dictionary_encode().indices.take(places)
