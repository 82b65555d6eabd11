"""What the readers of PostgreSQL and SQLite have in common."""

from collections.abc import Sequence

from nearkin.schemas.job.inputs import Input, Rows
from nearkin.tasks.ingest.names import locate


def label_of(database: str, table: str | None) -> str:
    return f"{database} (table {table})" if table else f"{database} (query)"


def sort_order(spec: Input, headers: Sequence[str], key: Sequence[str], label: str) -> list[int]:
    """The places of the columns to sort by: the table's primary key, or else the job's id.

    A database gives rows in any order, and the same rows in another order would count as a change.
    """
    if not key and isinstance(spec, Rows) and spec.id and not spec.sql:
        key = [spec.id]
    return list(locate(headers, key, label).values())
