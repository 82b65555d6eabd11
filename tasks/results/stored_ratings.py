"""Answers questions from a finished ratings result, attached as `result`."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options

if TYPE_CHECKING:
    from nearkin.tasks.results.predicted_ratings import StoredPredictor

REASONS_SHOWN = 3


class StoredRatings:
    def __init__(self, job: RatingsJob, db: Connection, options: Options | None = None) -> None:
        self.job, self.db, self.options = job, db, options or Options()

    def has_user(self, id: str) -> bool:
        return self._has("users", id)

    def has_item(self, id: str) -> bool:
        return self._has("items", id)

    def _has(self, side: str, id: str) -> bool:
        return bool(self.db.rows(f"select 1 from result.internal.{side} where id = {sql.literal(id)}"))

    def _query(self, step: str, **values: object) -> pa.Table:
        return self.db.table(sql.render(f"ratings/{step}", explicit=self.job.ratings.explicit, **values))

    def neighbours(self, id: str) -> pa.Table:
        """(rank, target_id, label, distance, overlap) of an item or a user, as the job's `neighbours_of` says."""
        side = self.job.neighbours_of
        if not self._has(side, id):
            raise JobError(f'The result has no {side[:-1]} "{id}". Its table "{side}" lists them.')
        return self._query("listed_neighbours", id=id)

    def reasons(self, users: Sequence[str]) -> pa.Table:
        """The users' rows of `recommendations`, each with its item's `label` and a `reason` in words."""
        return self._query("reasons", users=users, shown=REASONS_SHOWN)

    def recommendations(self, user: str) -> pa.Table:
        """As `reasons`, for one user. An unknown user gets the popular items."""
        if self.has_user(user):
            return self.reasons([user]).drop_columns("user_id")
        return self._query("newcomer", length=self.job.recommend, filtered=self.job.items and self.job.items.where)

    @cached_property
    def _predictor(self) -> "StoredPredictor":
        from nearkin.tasks.results.predicted_ratings import StoredPredictor

        return StoredPredictor(self.job, self.db, self.options)

    def predict(self, pairs: object, user: str | None = None, item: str | None = None) -> pa.Table:
        """A table of pairs, with (prediction, support, basis) added to each."""
        return self._predictor.beside(pairs, user, item)
