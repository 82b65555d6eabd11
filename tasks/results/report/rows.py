"""Chooses the rows that a report holds, and stores their names and values."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.tasks.common.arrays import to_numpy, whole
from nearkin.tasks.common.database import Connection, fetch
from nearkin.tasks.results.names import Name, Names
from nearkin.tasks.results.report.blocks import block_ranges, packed

MAX_ROWS = 100_000
"""Up to so many rows of a table, a report holds the list of each."""
SAMPLE_ROWS = 20_000
TEXT_BUDGET, LEAST_CHARACTERS, MOST_CHARACTERS = 6_000_000, 200, 2_000
"""A value is cut to the budget divided by the rows, within these limits."""


@dataclass
class RowSet:
    """The rows of one table, such as the sources or the items."""

    key: str
    names: Names
    """Its query also gives the texts."""
    total: int
    chosen: pa.Array
    """The ids of the rows whose lists the report holds."""
    details: dict[str, int] = field(default_factory=dict)
    """Texts to print under a row's name, by what they are."""
    order: str = "try_cast(id as double), id"
    rows: pa.Table = field(init=False)
    """Set by `load`: the chosen rows and those in their lists, in the page's order."""

    @property
    def ids(self) -> pa.Array:
        return whole(self.rows["id"])

    def places(self, ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
        return to_numpy(pc.index_in(ids, self.ids))

    def holds(self, name: Name) -> bool:
        return pc.index(self.ids, name.id).as_py() >= 0

    def load(self, db: Connection, listed: Sequence[pa.ChunkedArray]) -> None:
        ids = pc.unique(pa.chunked_array([self.chosen, *map(whole, listed)], pa.string()))
        query = sql.render("report/rows", names=self.names.query, order=self.order)
        self.rows = fetch(db, query, {"wanted": pa.table({"id": ids})}).combine_chunks()

    def blocks(self) -> dict[str, str]:
        unchosen = pc.indices_nonzero(pc.invert(pc.is_in(self.ids, self.chosen)))
        most = min(max(TEXT_BUDGET // max(len(self.rows), 1), LEAST_CHARACTERS), MOST_CHARACTERS)
        labels, *texts = (_cut(column, most) for column in self.rows.columns[1:])
        index = {"ids": self.ids.to_pylist(), "labels": labels.to_pylist(), "unchosen": unchosen.to_pylist()}
        return {self.key: packed(index)} | {
            f"{self.key}-{number}": packed([text[start:stop].to_pylist() for text in texts])
            for number, start, stop in block_ranges(len(self.rows))
        }


def choose(db: Connection, key: str, names: Names, among: pa.Array | None = None) -> RowSet:
    """All of a table's rows, or those `among` these ids. Of too many, a sample that is the same on every run."""
    ids = whole(db.table(f"select id from ({names.query})")["id"])
    chosen = ids if among is None else among
    if len(chosen) > MAX_ROWS:
        chosen = whole(fetch(db, sql.render("report/sample", size=SAMPLE_ROWS), {"ids": pa.table({"id": chosen})})[0])
    return RowSet(key, names, len(ids), chosen)


def choice_notice(rows: RowSet, among: pa.Array | None, where: str | None) -> list[str]:
    """Says which rows have their lists in the report, unless all do."""
    held, nouns = len(rows.chosen), f"{rows.names.noun}s"
    if among is None:
        notice = f"This report holds a sample of {held:,} of the {rows.total:,} {nouns}. Choose rows with --where."
        return [notice] if held < rows.total else []
    sample = f"a sample of {held:,} of " if held < len(among) else ""
    return [f"This report holds {sample}{len(among):,} of the {rows.total:,} {nouns}: those where {where}."]


def _cut(texts: pa.ChunkedArray, most: int) -> pa.ChunkedArray:
    start = pc.utf8_slice_codeunits(texts, 0, most)
    return pc.if_else(pc.greater(pc.utf8_length(texts), most), pc.binary_join_element_wise(start, "…", ""), texts)
