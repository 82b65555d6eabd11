"""Predicts ratings from a finished result, attached as `result`."""

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import column_counts, from_table, numbers
from nearkin.tasks.ingest import ROW, ingest
from nearkin.tasks.ratings.data.matrix import codes_of
from nearkin.tasks.ratings.models.baseline import Baseline
from nearkin.tasks.ratings.models.predictions import Predictor
from nearkin.tasks.ratings.publishing import stored_links
from nearkin.tasks.ratings.search.searcher import Searcher
from nearkin.tasks.validate import validate

ADDED = ("prediction", "support", "basis")


class StoredPredictor:
    def __init__(self, job: RatingsJob, db: Connection, options: Options) -> None:
        self.job, self.db = job, db
        users, items = (db.table(f"select id, baseline from result.internal.{side}") for side in ("users", "items"))
        entries = db.table("from result.internal.ratings")
        if not job.ratings.explicit or not len(entries):
            raise JobError(
                "This result has no ratings to predict from: views and purchases have no scale.\n"
                "Use its table `recommendations`, or name a column of ratings as ratings.rating and run the job again."
            )
        self.users, self.items = whole(users["id"]), whole(items["id"])
        ratings = from_table(entries, (len(users), len(items)))
        [(mean, self.damping)] = db.rows("select mean, damping from result.settings")
        baseline = Baseline(mean, _terms(users), _terms(items))
        links = stored_links(db, ratings, job.neighbours_of)
        self.predictor = Predictor(Searcher(options), ratings, baseline, links, job.neighbours_of)

    def __call__(self, users: pa.Array, items: pa.Array) -> pa.Table:
        """(prediction, support, basis) for each pair of ids. `basis` is `baseline` where no neighbour had a rating."""
        item_codes = codes_of(items, self.items)
        found = self.predictor(codes_of(users, self.users), item_codes)
        unrated = column_counts(self.predictor.ratings)[item_codes] == 0
        basis = pa.array(["baseline", "ratings", "content"]).take(pa.array((found.support > 0) * (1 + unrated)))
        return pa.Table.from_arrays([pa.array(found.damped(self.damping)), pa.array(found.support), basis], ADDED)

    def beside(self, pairs: object, user: str | None = None, item: str | None = None) -> pa.Table:
        """A table's rows, in its order, each with its prediction. The columns are named as in the job, by default."""
        spec = self.job.ratings
        needs = [
            ColumnSpec(user or spec.user or "user_id", "id", "--user"),
            ColumnSpec(item or spec.item, "id", "--item"),
        ]
        table = ingest(self.db, "pairs", Input.model_validate(pairs), needs)
        validate(table, needs, self.job.model_copy(update={"on_bad_rows": "fail"}), may_be_empty=True)
        if taken := [column for column in table.columns if column.lower() in ADDED]:
            raise JobError(f'{table.label} already has a column "{taken[0]}", which predict adds. Rename it.')
        rows = self.db.table(f"select * exclude ({ROW}) from {sql.name(table.name)}")
        return pa.Table.from_arrays([*rows.columns, *self(*table.read(needs)).columns], [*rows.column_names, *ADDED])


def _terms(side: pa.Table) -> np.ndarray:
    terms = numbers(whole(side["baseline"]).flatten()).reshape(len(side), -1)
    return np.pad(terms, ((0, 1), (0, 0)))
