"""The rows to be delivered, and the rules for the table that receives them in either database."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from duckdb.sqltypes import DuckDBPyType
from xxhash import xxh3_64_hexdigest

from nearkin import sql
from nearkin.schemas.errors import Fault, JobError
from nearkin.schemas.job import Job
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.outputs.tables import RANKED_TABLES, named_rows

MARK = "Delivered by nearkin"
"""Stands in the comment of each table that nearkin made. No other table is touched."""

_KEYS = {
    **{ranked.table: [ranked.owner, "rank"] for ranked in RANKED_TABLES},
    **{ranked.changes: [ranked.owner, ranked.member] for ranked in RANKED_TABLES},
    "contributions": ["source_id", "target_id", "attribute"],
    "ratings": ["user_id", "item_id"],
    "runs": ["run"],
}


@dataclass(frozen=True)
class Shipment:
    db: Connection
    query: str
    columns: dict[str, DuckDBPyType]
    key: list[str]
    """The columns of the primary key, if there is one. Its index serves lookups by the first of them."""
    rows: int
    version: str
    """Differs for each run, and each choice of table and columns."""

    @classmethod
    def of(cls, db: Connection, job: Job, table: str, query: str, run_id: str) -> Self:
        relation = db.duck.sql(query)
        columns = dict(zip(relation.columns, relation.types, strict=True))
        key = (_KEYS | {rows: [own_id] for rows, own_id in named_rows(job).values()}).get(table, [])
        [(rows,)] = db.rows(f"select count(*) from ({query})")
        return cls(db, query, columns, key, rows, xxh3_64_hexdigest(f"{run_id} {query}".encode()))

    def cast(self, types: Mapping[str, str]) -> str:
        """The query, with each column as one of these DuckDB types. A list or a record becomes text as JSON."""
        nested = [name for name, of in self.columns.items() if of.id in ("list", "array", "struct", "map")]
        return sql.render("deliver/cast", query=self.query, types=types, nested=nested, key=self.key)


def foreign_table(where: str, name: str) -> JobError:
    message = (
        f"{where} already has {quoted(name)}, and nearkin did not make it, so it was left as it is.\n"
        "Choose another name with `as`, or drop it."
    )
    return JobError(Fault(message, message))


def missing_columns(
    shipment: Shipment, types: Mapping[str, str], present: Mapping[str, str], where: str, name: str
) -> dict[str, str]:
    """Those of the columns to deliver, with their `types`, that must be added to the ones `present` in the table."""
    present = {column.lower(): of.lower() for column, of in present.items()}
    for column, of in types.items():
        found = present.get(column.lower())
        if found != of and (found or column in shipment.key):
            has = f"has {quoted(column)} as {found}" if found else f"has no column {quoted(column)}"
            message = (
                f"{where}: the table {quoted(name)} {has}, and the new rows need it as {of}.\n"
                "Choose another name with `as`, or drop the table."
            )
            raise JobError(Fault(message, message))
    return {column: of for column, of in types.items() if column.lower() not in present}
