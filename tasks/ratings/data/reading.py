"""Reads a long or wide table of ratings into a Matrix."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.ratings import MAX_RATING, RatingsJob
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.sparse import from_shuffled, numbers
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.ingest import ROW, ingest
from nearkin.tasks.ratings.data.guards import refuse_placeholder, refuse_unnamed_ratings
from nearkin.tasks.ratings.data.history import TIME, History, places_in_time
from nearkin.tasks.ratings.data.matrix import Matrix, encode
from nearkin.tasks.ratings.data.wide import ingest_wide
from nearkin.tasks.validate import read_validated, validate

REPEATS_SHOWN = 5
CELLS_PER_BATCH = 2_000_000


def _between(low: float, problem: str) -> Check:
    def passes(values: pa.Array) -> pa.Array:
        least, most = pa.array(np.array([low, MAX_RATING]))
        return pc.and_(pc.greater_equal(values, least), pc.less_equal(values, most))

    return Check(passes, problem, "Correct the rows, or name a placeholder in ratings.missing_value.")


RATING = _between(-MAX_RATING, f"not between {-MAX_RATING:.0e} and {MAX_RATING:.0e}")
COUNT = _between(0, f"not counts from 0 to {MAX_RATING:.0e}")


class Entries(NamedTuple):
    """Ratings in the file's order, repeats and all."""

    users: np.ndarray
    items: np.ndarray
    values: np.ndarray


class RatingsTable:
    def __init__(self, job: RatingsJob, db: Connection, threads: int) -> None:
        self.job, self.spec, self.threads = job, job.ratings, threads
        self.columns: list[pa.Array] = []
        spec = job.ratings
        if spec.layout == "wide":
            self.table, (user, *items) = ingest_wide(db, "ratings", spec, spec.user)
            self.needs = [user, *(replace(need, checks=[RATING]) for need in items)]
            return
        self.needs = [
            ColumnSpec(spec.user or "user_id", "id", "ratings.user", filled=True),
            ColumnSpec(spec.item, "id", "ratings.item", filled=True),
        ]
        if spec.rating:
            self.needs.append(ColumnSpec(spec.rating, "number", "ratings.rating", checks=[RATING]))
        if spec.count:
            self.needs.append(ColumnSpec(spec.count, "number", "ratings.count", checks=[COUNT]))
        self.time = [ColumnSpec(spec.time, "any", "ratings.time", filled=True, checks=[TIME])] if spec.time else []
        self.table = ingest(db, "ratings", spec, self.needs + self.time)

    def validate(self) -> None:
        if self.spec.layout == "wide":
            validate(self.table, self.needs, self.job, may_be_empty=self.job.blends)
            return
        if "rating" not in self.spec.model_fields_set and not self.spec.count:
            refuse_unnamed_ratings(self.table, self.needs + self.time)
        self.columns = read_validated(self.table, self.needs + self.time, self.job, may_be_empty=self.job.blends)

    def matrix(self, more_users: pa.Array | None, more_items: pa.Array | None) -> Matrix:
        """The validated table. The other ids are those of users and items that may have no ratings."""
        matrix = (self._wide if self.spec.layout == "wide" else self._long)(more_users, more_items)
        if not matrix.ratings.nnz and not (self.job.blends and len(getattr(matrix, self.job.neighbours_of))):
            raise JobError(f"{self.table.label} holds no ratings, so there are no {self.job.neighbours_of} to compare.")
        return matrix

    def _wide(self, more_users: pa.Array | None, more_items: pa.Array | None) -> Matrix:
        if len(self.needs) < 2:
            raise JobError(f"{self.table.label} has no column but the users'. A wide table has one for each item.")
        item_codes, items = encode(pa.array([need.column for need in self.needs[1:]], pa.string()), more_items)
        user_codes, users = encode(self.table.read(self.needs[:1])[0], more_users)
        parts, start = [(user_codes[:0], item_codes[:0], np.zeros(0))], 0
        for ids, *columns in self.table.batches(self.needs, max(1, CELLS_PER_BATCH // len(self.needs))):
            cells = pa.concat_arrays(columns)
            column, row = np.divmod(numbers(pc.indices_nonzero(cells.is_valid())).astype(np.int64), len(ids))
            parts.append((user_codes[start + row], item_codes[column], numbers(cells.drop_null())))
            start += len(ids)
        entries = Entries(*map(np.concatenate, zip(*parts, strict=True)))
        if len(entries.values) == start * len(item_codes) > 0 and "missing_value" not in self.spec.model_fields_set:
            refuse_placeholder(self.table.label, entries.values, wide=True)
        return Matrix(users, items, from_shuffled(entries.values, *entries[:2], (len(users), len(items))))

    def _long(self, more_users: pa.Array | None, more_items: pa.Array | None) -> Matrix:
        columns, self.columns = self.columns, []
        (user_ids, item_ids, *given), times = columns[: len(self.needs)], columns[-1]
        sides = [(user_ids, more_users), (item_ids, more_items)]
        (user_codes, users), (item_codes, items) = in_parallel(lambda side: encode(*side), sides, self.threads)
        places = np.arange(len(user_codes))
        if given and given[0].null_count:
            places = numbers(pc.indices_nonzero(given[0].is_valid()))
            user_codes, item_codes = user_codes[places], item_codes[places]
        entries = Entries(user_codes, item_codes, numbers(given[0].drop_null()) if given else np.ones(len(places)))
        shape, blanks = (len(users), len(items)), len(user_ids) - len(places)

        if self.spec.rating and "missing_value" not in self.spec.model_fields_set:
            refuse_placeholder(self.table.label, entries.values, wide=False)

        # This adds repeats up. Most tables have none, and are spared the sort below.
        ratings, history = from_shuffled(entries.values, *entries[:2], shape), None
        if ratings.nnz < len(places) or (self.spec.time and len(places)):
            keys = user_codes.astype(np.int64) * len(items) + item_codes
            when, days = places, None
            if self.spec.time:
                when, days = places_in_time(times, self.table, self.time[0], self.spec)
                when = when[places]
            order = np.lexsort((when, keys))
            firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
            sizes = np.diff(firsts, append=len(order))
            if self.spec.explicit and not self.job.repeats and sizes.max() > 1:
                shown = np.flatnonzero(sizes > 1)[:REPEATS_SHOWN]
                groups = [places[order[firsts[i] : firsts[i] + sizes[i]]] for i in shown]
                raise self._repeated(int((sizes > 1).sum()), groups, user_ids, item_ids)
            history = History(entries.values[order], when[order], firsts, self.job.repeats, days)
            ratings.data = history.until(np.inf)
        if not self.spec.explicit:
            history = history and history.of(ratings.data > 0)
            ratings.eliminate_zeros()
        return Matrix(users, items, ratings, blanks, history if self.spec.time else None)

    def _repeated(self, count: int, groups: list[np.ndarray], users: pa.Array, items: pa.Array) -> JobError:
        [rows] = self.table.read([ColumnSpec(ROW, "any", "ratings")])
        named = [
            f"user {quoted(users[group[0]])} and item {quoted(items[group[0]])}"
            f" ({self.table.place(*numbers(rows)[np.sort(group)[:REPEATS_SHOWN]].tolist())})"
            for group in groups
        ]
        return JobError(
            f"{self.table.label}: {count:,} {'pair is' if count == 1 else 'pairs are'} rated more than once: "
            f"{', '.join(named)}{', ...' if count > len(groups) else '.'}\n"
            "Remove the repeats, or add repeats: last, mean or sum to the job."
        )
