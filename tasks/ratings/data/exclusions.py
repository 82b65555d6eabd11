"""Reads `exclude:`, the pairs of a user and an item never to recommend."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.ratings import ExcludedPairs, RatingsJob
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.sparse import from_shuffled, to_table
from nearkin.tasks.ingest import ingest
from nearkin.tasks.ratings.data.matrix import Matrix, codes_of
from nearkin.tasks.validate import read_validated
from nearkin.tasks.validate.ids import check_ids


class Exclusions:
    def __init__(self, job: RatingsJob, spec: ExcludedPairs, db: Connection) -> None:
        self.job = job
        names = {
            "source": [spec.source] if spec.source else [job.ratings.user or "user_id", "user_id", "source_id"],
            "target": [spec.target] if spec.target else [job.ratings.item, "item_id", "target_id"],
        }
        candidates = [[ColumnSpec(name, "id", f"exclude.{key}") for name in dict.fromkeys(names[key])] for key in names]
        self.table = ingest(db, "exclude", spec, [need for side in candidates for need in side])
        self.needs = [next((need for need in side if need.column in self.table.names), side[0]) for side in candidates]

    def validate(self) -> None:
        self.ids = read_validated(self.table, self.needs, self.job, may_be_empty=True)

    def coded(self, matrix: Matrix, home: str) -> pa.Table:
        """The pairs whose user and item are known, as the entries of a matrix. `home` names the table of ratings."""
        sides = list(zip(self.ids, (matrix.users, matrix.items), strict=True))
        for (given, known), need in zip(sides, self.needs, strict=True):
            check_ids(self.table.db, given, f"{self.table.label}: column {quoted(need.column)}", known, home)
        users, items = (codes_of(*side) for side in sides)
        wanted = (users >= 0) & (items >= 0)
        pairs = from_shuffled(np.ones(wanted.sum()), users[wanted], items[wanted], matrix.ratings.shape)
        return to_table(pairs, "user", "item", "rows")
