"""Reads a ratings job's fitted model from its result, of format 1 or 2, attached as `result`."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection


class StoredTables(Mapping[str, pa.Table]):
    """The tables of `tasks/ratings/fitted.py`. Each is read when it is asked for."""

    def __init__(self, job: RatingsJob, db: Connection) -> None:
        self.db = db
        kinds = {kind for (kind,) in db.rows("select distinct kind from result.internal.votes")}
        kinds.add("user" if job.measure and job.neighbours_of == "users" else "item")
        self.queries = {"settings": "from result.settings"}
        for (name,) in db.rows(sql.render("ratings/stored_tables")):
            rows = f"from result.internal.{sql.name(name)}"
            if name in ("taste", "votes"):
                of_kind = f"{rows} select * exclude (kind) where kind = "
                self.queries |= {f"{name}.{kind}": of_kind + sql.literal(kind) for kind in kinds}
            else:
                self.queries[name] = f"{rows} select columns(lambda name: name != 'own')"

    def __getitem__(self, name: str) -> pa.Table:
        return self.db.table(self.queries[name]).combine_chunks()

    def __contains__(self, name: object) -> bool:
        return name in self.queries

    def __iter__(self) -> Iterator[str]:
        return iter(self.queries)

    def __len__(self) -> int:
        return len(self.queries)
