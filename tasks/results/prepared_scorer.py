"""Scores a few pairs at a time, for callers who come back with more.

For a handful of pairs, planning a query takes several times as long as running it. DuckDB keeps a prepared statement's
plan only if it scans no table, so small tables go in as parameters.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

import pyarrow as pa

from nearkin import sql
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.scoring import Scorer

MOST_BYTES = 20_000
"""Of tables. Writing and reading more as JSON takes longer than planning."""
MOST_STATEMENTS = 64
"""For one cursor. A query's text depends on which values are blank, so there can be many."""


@dataclass
class _Planner:
    cursor: Connection
    statements: dict[str, str] = field(default_factory=dict)
    """Each prepared query's name."""

    def run(self, query: str, tables: Tables) -> pa.Table:
        if query not in self.statements:
            types = {name: self.cursor.register("rows", table).types("from rows") for name, table in tables.items()}
            statement = f"statement{len(self.statements)}"
            self.cursor.execute(sql.render("results/prepare", statement=statement, tables=types, query=query))
            self.statements[query] = statement
        rows = (sql.literal(json.dumps(table.to_pylist())) for table in tables.values())
        return self.cursor.table(f"execute {self.statements[query]}({', '.join(rows)})")


class PreparedScorer(Scorer):
    """Gives the rows that a Scorer gives. Threads may share it."""

    def __init__(self, attributes: Sequence[Attribute], options: Options) -> None:
        super().__init__(attributes, options)
        self._idle: SimpleQueue[_Planner] = SimpleQueue()

    def fetch_batches(
        self, query: str, cuts: Sequence[int], tables: Callable[[int, int], Tables], threads: int
    ) -> pa.Table:
        if len(cuts) != 2:
            return super().fetch_batches(query, cuts, tables, threads)
        return self.fetch_again(query, tables(*cuts))

    def fetch_again(self, query: str, tables: Tables) -> pa.Table:
        """As `fetch`, for a query that always reads tables of the same columns."""
        if sum(table.nbytes for table in tables.values()) > MOST_BYTES:
            return self.fetch(query, tables)
        try:
            planner = self._idle.get_nowait()
        except Empty:
            planner = _Planner(self.db.cursor())
        rows = planner.run(query, tables)
        if len(planner.statements) < MOST_STATEMENTS:
            self._idle.put(planner)
        return rows
