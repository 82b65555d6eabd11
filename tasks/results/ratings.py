"""What people ask of a ratings result."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.results.names import Names
from nearkin.tasks.results.pair import Pair

if TYPE_CHECKING:
    from nearkin.tasks.results.predicted_ratings import StoredPredictor

REASONS_SHOWN = 3


class RatingsResult:
    def __init__(self, job: RatingsJob, db: Connection, options: Options) -> None:
        self.job, self.db, self.options = job, db, options
        self.stored = self
        self.users, self.items = (
            Names(noun, sql.render("results/names", table=f"{noun}s", id=f"{noun}_id", label="label"))
            for noun in ("user", "item")
        )
        of_users = job.neighbours_of == "users"
        self.sources, self.raters = (self.users, self.items) if of_users else (self.items, self.users)
        self.targets = self.sources

    def has_user(self, id: str) -> bool:
        return self._has("users", id)

    def has_item(self, id: str) -> bool:
        return self._has("items", id)

    def _has(self, side: str, id: str) -> bool:
        return bool(self.db.rows(f"select 1 from result.internal.{side} where id = {sql.literal(id)}"))

    def _query(self, step: str, **values: object) -> pa.Table:
        return self.db.table(sql.render(f"ratings/{step}", explicit=self.job.ratings.explicit, **values))

    def recommends_to(self, id: str) -> bool:
        """Whether `show` takes an id for a user's. One that is nobody's is a new user's."""
        is_item_alone = self.sources is self.items and self.has_item(id) and not self.has_user(id)
        return bool(self.job.recommend) and not is_item_alone

    def neighbours(self, id: str) -> pa.Table:
        """(rank, target_id, label, distance, overlap) of an item or a user, as the job's `neighbours_of` says."""
        self.sources.of(self.db, id)
        return self._query("listed_neighbours", id=id)

    def explain(self, source_id: str, target_id: str) -> Pair:
        self.sources.of(self.db, source_id)
        self.targets.of(self.db, target_id)
        ids = {"source_id": source_id, "target_id": target_id}
        columns = {"own": f"{self.sources.noun}_id", "other": f"{self.raters.noun}_id"}
        query = sql.render("results/shared_ratings", names=self.raters.query, **ids, **columns)
        shared = self.db.table(query)
        [(rank, distance, cut)] = self.db.rows(sql.render("results/standing", **ids))
        rules = {"exclude_self": source_id == target_id, "min_overlap": len(shared) < self.job.min_overlap}
        return Pair(source_id, target_id, distance, rank, cut, [r for r, drops in rules.items() if drops], shared)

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
