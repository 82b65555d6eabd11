"""What people ask of a ratings result."""

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.results.names import Names
from nearkin.tasks.results.pair import Pair
from nearkin.tasks.results.stored_ratings import StoredRatings


class RatingsResult:
    def __init__(self, job: RatingsJob, db: Connection, options: Options) -> None:
        self.job, self.db = job, db
        self.stored = StoredRatings(job, db, options)
        self.users, self.items = (
            Names(noun, sql.render("results/names", table=f"{noun}s", id=f"{noun}_id", label="label"))
            for noun in ("user", "item")
        )
        of_users = job.neighbours_of == "users"
        self.sources, self.raters = (self.users, self.items) if of_users else (self.items, self.users)
        self.targets = self.sources

    def recommends_to(self, id: str) -> bool:
        """Whether `show` takes an id for a user's. One that is nobody's is a new user's."""
        is_item_alone = self.sources is self.items and self.stored.has_item(id) and not self.stored.has_user(id)
        return bool(self.job.recommend) and not is_item_alone

    def neighbours(self, id: str) -> pa.Table:
        self.sources.of(self.db, id)
        return self.stored.neighbours(id)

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
