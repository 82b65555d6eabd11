"""When each rating was given, and given again."""

from dataclasses import dataclass, replace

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

# Numbers in this range, from 1990 to 2096, are taken for Unix times in seconds, or in smaller units.
_UNIX_SECONDS = 6.3e8, 4e9
_READINGS: list[tuple[Kind, str]] = [("date", "dmy"), ("date", "mdy"), ("date", "ymd"), ("number", "")]


@dataclass(frozen=True)
class History:
    """The rows of a long table, grouped by rating in the order of the Matrix, and in order of time within each."""

    values: np.ndarray
    times: np.ndarray
    """Whole numbers from 0 on, one for each distinct moment."""
    starts: np.ndarray
    repeats: str | None
    days: np.ndarray | None = None
    """Each moment as a number of days, where the times are dates."""

    @property
    def firsts(self) -> np.ndarray:
        """When each rating was first given."""
        return self.times[self.starts]

    @property
    def lasts(self) -> np.ndarray:
        return np.maximum.reduceat(self.times, self.starts)

    def next_after(self, time: float) -> np.ndarray:
        """When each rating was next given after that time, or else last given."""
        later = np.minimum.reduceat(np.where(self.times > time, self.times, np.iinfo(np.int64).max), self.starts)
        return np.minimum(later, self.lasts)

    def until(self, time: float) -> np.ndarray:
        """Each rating as it stood at that time, if it had been given by then."""
        known = self.times <= time
        counts = np.maximum(np.add.reduceat(known, self.starts, dtype=np.int64), 1)
        if self.repeats == "last":
            return self.values[self.starts + counts - 1]
        return np.add.reduceat(self.values * known, self.starts) / (counts if self.repeats == "mean" else 1)

    def of(self, ratings: np.ndarray, until: float = np.inf) -> "History":
        """Of the ratings that are marked, each of which had been given by that time."""
        rows = ratings.repeat(np.diff(self.starts, append=len(self.times))) & (self.times <= until)
        starts = starts_of(rows)[self.starts[ratings]]
        return replace(self, values=self.values[rows], times=self.times[rows], starts=starts)


def in_order(users: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The order of some ratings by user and time. Those of one moment are in a seeded random order."""
    shuffled = np.random.default_rng(0).permutation(len(users))
    return shuffled[np.argsort((users * (times.max(initial=0) + np.int64(1)) + times)[shuffled], kind="stable")]


def _readable(values: pa.Array) -> pa.Array:
    if values.type != pa.string():
        return pa.array(np.full(len(values), not pa.types.is_nested(values.type)))
    unread = [nulls(read_values(values, kind, style=Style(".", order))) for kind, order in _READINGS]
    return pa.array(~np.all(unread, axis=0))


TIME = Check(_readable, "not times", "Write each as a date or a number, or remove ratings.time.")


def places_in_time(
    times: pa.Array, table: Table, need: ColumnSpec, spec: Input
) -> tuple[np.ndarray, np.ndarray | None]:
    """The `times` and `days` of a History."""
    # The column is still text where its dates are ambiguous, or where faulty rows were set aside.
    if times.type == pa.string():
        readings = [(kind, order) for kind, order in _READINGS if order in ("", spec.date_order or order)]
        found = [read_values(times, kind, style=Style(spec.decimal or ".", order)) for kind, order in readings]
        times, *others = [values for values in found if not values.null_count] or [None]
        if times is None or any(other.type == times.type and other != times for other in others):
            raise JobError(
                f"{table.label}: column {quoted(need.column)} does not show whether the day, the month or the year "
                "comes first, or it mixes dates with numbers.\n"
                "Add `date_order: dmy`, `mdy` or `ymd` to ratings, or correct the rows."
            )
    places = to_numpy(pc.rank(times, tiebreaker="dense")).astype(np.int64) - 1
    examples = np.empty(places.max() + 1, int)
    examples[places] = np.arange(len(places))
    return places, _as_days(times.take(examples))


def _as_days(moments: pa.Array) -> np.ndarray | None:
    """`moments` rise."""
    if pa.types.is_timestamp(moments.type) or pa.types.is_date(moments.type):
        return to_numpy(moments).astype("datetime64[s]").astype(np.int64) / 86_400
    if pa.types.is_integer(moments.type) or pa.types.is_floating(moments.type):
        for per_second in (1, 1e3, 1e6, 1e9):
            seconds = to_numpy(moments) / per_second
            if _UNIX_SECONDS[0] < seconds[0] and seconds[-1] < _UNIX_SECONDS[1]:
                return seconds / 86_400
    return None
