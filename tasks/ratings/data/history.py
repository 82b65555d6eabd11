"""When each rating was given, and given again."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import Check, ColumnSpec, Kind
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import nulls, starts_of, to_numpy
from nearkin.tasks.ingest import Table, read_values
from nearkin.tasks.ingest.parsing.values import Style

_READINGS: list[tuple[Kind, str]] = [("date", "dmy"), ("date", "mdy"), ("number", "")]


@dataclass(frozen=True)
class History:
    """The rows of a long table, grouped by rating in the order of the Matrix, and in order of time within each."""

    values: np.ndarray
    times: np.ndarray
    starts: np.ndarray
    repeats: str | None

    @property
    def firsts(self) -> np.ndarray:
        """When each rating was first given."""
        return self.times[self.starts]

    def until(self, time: float) -> np.ndarray:
        """Each rating as it stood at that time, if it had been given by then."""
        known = self.times <= time
        counts = np.maximum(np.add.reduceat(known, self.starts, dtype=np.int64), 1)
        if self.repeats == "last":
            return self.values[self.starts + counts - 1]
        return np.add.reduceat(self.values * known, self.starts) / (counts if self.repeats == "mean" else 1)

    def of(self, ratings: np.ndarray) -> "History":
        """Of the ratings that are marked."""
        sizes = np.diff(self.starts, append=len(self.times))
        rows = ratings.repeat(sizes)
        return History(self.values[rows], self.times[rows], starts_of(sizes[ratings])[:-1], self.repeats)


def _readable(values: pa.Array) -> pa.Array:
    if values.type != pa.string():
        return pa.array(np.full(len(values), not pa.types.is_nested(values.type)))
    unread = [nulls(read_values(values, kind, style=Style(".", order))) for kind, order in _READINGS]
    return pa.array(~np.all(unread, axis=0))


TIME = Check(_readable, "not times", "Write each as a date or a number, or remove ratings.time.")


def places_in_time(table: Table, need: ColumnSpec, spec: Input) -> np.ndarray:
    """The column is still text where its dates are ambiguous, or where faulty rows were set aside."""
    [times] = table.read([need])
    if times.type == pa.string():
        readings = [(kind, order) for kind, order in _READINGS if order in ("", spec.date_order or order)]
        found = [read_values(times, kind, style=Style(spec.decimal or ".", order)) for kind, order in readings]
        times, *others = [values for values in found if not values.null_count] or [None]
        if times is None or any(other.type == times.type and other != times for other in others):
            raise JobError(
                f"{table.label}: column {quoted(need.column)} does not show whether the day or the month comes first, "
                "or it mixes dates with numbers.\n"
                "Add `date_order: dmy` or `date_order: mdy` to ratings, or correct the rows."
            )
    return to_numpy(pc.rank(times, tiebreaker="dense")).astype(np.int64)
