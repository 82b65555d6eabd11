"""What people ask of a ratings result, attached as `result`. Its model is read only for questions that need it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.results.names import Names
from nearkin.tasks.results.once import once
from nearkin.tasks.results.pair import Pair
from nearkin.tasks.results.ratings_tables import StoredTables

if TYPE_CHECKING:
    from nearkin.tasks.ratings.fitted import Fitted
    from nearkin.tasks.results.recommend import BasketLists, Items, StoredLists


class RatingsResult:
    def __init__(self, job: RatingsJob, db: Connection, options: Options) -> None:
        self.job, self.db, self.options = job, db, options
        self.users, self.items = (
            Names(noun, sql.render("results/names", table=f"{noun}s", id=f"{noun}_id", label="label", columns=()))
            for noun in ("user", "item")
        )
        of_users = job.neighbours_of == "users"
        self.sources, self.raters = (self.users, self.items) if of_users else (self.items, self.users)
        self.targets = self.sources

    @once
    def _fitted(self) -> "Fitted":
        from nearkin.tasks.ratings.fitted import Fitted

        return Fitted(self.job, StoredTables(self.job, self.db), self.options)

    @once
    def _lists(self) -> "StoredLists":
        from nearkin.tasks.results.recommend import StoredLists

        return StoredLists(self._fitted, self.db)

    @once
    def _baskets(self) -> "BasketLists":
        from nearkin.tasks.results.recommend import BasketLists

        def id_of(label: str) -> str | None:
            found = self.items.by_label(self.db, label) if self.job.items and self.job.items.label else None
            return found.id if found else None

        return BasketLists(self._fitted, self.db, self._lists.reasons, id_of)

    def explain(self, source_id: str, target_id: str) -> Pair:
        ids = {"source_id": source_id, "target_id": target_id}
        columns = {"own": f"{self.sources.noun}_id", "other": f"{self.raters.noun}_id"}
        shared = self.db.table(sql.render("results/shared_ratings", names=self.raters.query, **ids, **columns))
        [(rank, distance, cut)] = self.db.rows(sql.render("results/standing", **ids))
        rules = {"exclude_self": source_id == target_id, "min_overlap": len(shared) < self.job.min_overlap}
        if rank is None and self.job.neighbours_of == "items":
            query = f"from result.internal.items where id = {sql.literal(target_id)} and not allowed"
            rules["items.where"] = bool(self.db.rows(query))
        if rank is None and not (rules["exclude_self"] or rules["min_overlap"]):
            from nearkin.tasks.ratings.neighbours import distance_between

            side = getattr(self._fitted, self.job.neighbours_of)
            codes = [side["id"].index(id).as_py() for id in ids.values()]
            distance = distance_between(self.job, self._fitted.vectors[codes], self.options)
        return Pair(source_id, target_id, distance, rank, cut, [rule for rule in rules if rules[rule]], shared)

    def reasons(self, users: Sequence[str]) -> pa.Table:
        """The users' rows of `recommendations`, each with its item's `label` and a `reason` in words."""
        return self._lists.of_users(users)

    def recommendations(self, user: str) -> pa.Table:
        """As `reasons`, for one user. An unknown user gets the popular items."""
        rows = self._lists.of_user(user)
        return rows.drop_columns("user_id") if len(rows) or self.users.by_id(self.db, user) else self.recommend([])

    def recommend(self, items: "Items", k: int | None = None, where: str | None = None) -> pa.Table:
        """As `recommendations`, for a user who has just these items. `where` is an SQL condition on the items."""
        if not self.job.recommend:
            raise JobError(
                "This result has no top lists to go by. Remove `recommend: 0` from its job, and run it again."
            )
        return self._baskets(items, k, where)

    def predict(self, pairs: object, user: str | None = None, item: str | None = None) -> pa.Table:
        """A table of pairs, with (prediction, support, basis) added to each."""
        from nearkin.tasks.results.predicted_ratings import predict_beside

        return predict_beside(self._fitted, pairs, user, item)
