"""The recommend step: the top lists of a partition of the users."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.rounding import DECIMALS
from nearkin.tasks.common.sparse import numbers
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ratings.fitted import Fitted
from nearkin.tasks.ratings.lists.top_lists import BASES


class Recommender:
    def __init__(self, job: RatingsJob, shared: Tables, options: Options) -> None:
        self.job, self.threads, self.fitted = job, options.threads, Fitted(job, shared, options)
        self.lists = self.fitted.lists_for_many()

    def rank(self, partition: pa.Table) -> Tables:
        fitted, users = self.fitted, numbers(partition["code"])
        tastes = {kind: taste[users] for kind, taste in fitted.tastes.items()}
        listed = self.lists(tastes, fitted.barred[users], self.job.recommend)
        owners, count = users[listed.rows], len(listed.rows)
        predictions, support = pa.nulls(count, pa.float64()), pa.nulls(count, pa.int32())
        if predictor := fitted.predictor:
            pieces = np.array_split(np.arange(count), self.threads)
            found = in_parallel(lambda piece: predictor(owners[piece], listed.items[piece]), pieces, self.threads)
            predictions = np.concatenate([piece.damped(fitted.choices.damping) for piece in found])
            support = np.concatenate([piece.support for piece in found])
        columns = {
            "user_id": fitted.users["id"].take(owners),
            "item_id": fitted.items["id"].take(listed.items),
            "rank": listed.ranks,
            "score": listed.scores.round(DECIMALS),
            "prediction": predictions,
            "support": support,
            "basis": pa.array(BASES).take(self.lists.bases(tastes, listed)),
        }
        return {"recommendations": pa.table(columns)}
