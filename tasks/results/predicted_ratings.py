"""Predicts the ratings of a table of pairs, from a result's fitted model."""

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.sparse import numbers
from nearkin.tasks.ingest import ROW, ingest
from nearkin.tasks.ratings.data.matrix import codes_of
from nearkin.tasks.ratings.fitted import Fitted
from nearkin.tasks.validate import read_validated

ADDED = ("prediction", "support", "basis")


def predict_beside(fitted: Fitted, pairs: object, user: str | None, item: str | None) -> pa.Table:
    """The table's rows, in its order, each with its prediction. The columns are named as in the job, by default.

    `basis` is `baseline` where no neighbour had a rating.
    """
    if not fitted.predictor:
        raise JobError(
            "This result has no ratings to predict from: views and purchases have no scale.\n"
            "Use its table `recommendations`, or name a column of ratings as ratings.rating and run the job again."
        )
    job, spec = fitted.job, fitted.job.ratings
    needs = [ColumnSpec(user or spec.user or "user_id", "id", "--user"), ColumnSpec(item or spec.item, "id", "--item")]
    # Each call has a workspace of its own, so that none finds the pairs of another.
    with connect(fitted.options) as db:
        table = ingest(db, "pairs", Input.model_validate(pairs), needs)
        ids = read_validated(table, needs, job.model_copy(update={"on_bad_rows": "fail"}), may_be_empty=True)
        if taken := [column for column in table.columns if column.lower() in ADDED]:
            raise JobError(f'{table.label} already has a column "{taken[0]}", which predict adds. Rename it.')
        rows = db.table(f"select * exclude ({ROW}) from {sql.name(table.name)}")

    users, items = codes_of(ids[0], whole(fitted.users["id"])), codes_of(ids[1], whole(fitted.items["id"]))
    found = fitted.predictor(users, items)
    unrated = numbers(fitted.items["ratings"])[items] == 0
    basis = pa.array(["baseline", "ratings", "content"]).take((found.support > 0) * (1 + unrated))
    added = [found.damped(fitted.choices.damping), found.support, basis]
    return pa.Table.from_arrays([*rows.columns, *added], [*rows.column_names, *ADDED])
