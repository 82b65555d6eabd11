"""Stores a report's lists, and for each member the rows that list it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.tasks.common.arrays import starts_of, to_numpy
from nearkin.tasks.common.database import Connection, fetch
from nearkin.tasks.results.report.blocks import block_ranges, packed
from nearkin.tasks.results.report.content import ListKind
from nearkin.tasks.results.report.rows import RowSet

PAIR_BUDGET, LEAST_RANKS, MOST_RANKS = 400_000, 20, 100
"""Lists are cut to the budget divided by their number, within these limits."""
MOST_LISTERS = 50
FIRST_CODE = 35
"""Shares are stored as one character each. This one is the first that JSON need not escape."""


def ranks_held(owners: RowSet) -> int:
    return min(max(PAIR_BUDGET // max(len(owners.chosen), 1), LEAST_RANKS), MOST_RANKS)


def stored_pairs(db: Connection, query: str, owners: RowSet) -> pa.Table:
    """The chosen owners' rows of a query that gives `owner`, `member`, `rank` and any other columns."""
    query = sql.render("report/pairs", lists=query, ranks=ranks_held(owners))
    return fetch(db, query, {"chosen": pa.table({"id": owners.chosen})})


def share_codes(shares: np.ndarray) -> np.ndarray:
    """0 for no share, and else 1 + the whole percentage."""
    return np.where(shares > 0, 1 + np.round(100 * shares), 0).astype(np.uint8)


@dataclass
class Lists:
    kind: ListKind
    owners: RowSet
    members: RowSet
    pairs: pa.Table
    """From `stored_pairs`."""
    shares: np.ndarray | None = None
    """From `share_codes`: a row for each attribute and a column for each pair."""
    why_empty: dict[str, str] = field(default_factory=dict)
    """By the id of an owner that has no list."""
    times_listed: pa.Table | None = None
    """Each member's `id` and `times`, over the whole result."""

    def blocks(self) -> dict[str, str]:
        owners, members = self.owners.places(self.pairs["owner"]), self.members.places(self.pairs["member"])
        ranks = to_numpy(self.pairs["rank"])
        blocks = self._forward(owners, members, np.lexsort((ranks, owners)))
        if self.times_listed is not None:
            order = np.lexsort((owners, to_numpy(self.pairs[self.kind.measure]), ranks, members))
            blocks |= self._reverse(self.times_listed, owners[order], members[order])
        return blocks

    def _forward(self, owners: np.ndarray, members: np.ndarray, order: np.ndarray) -> dict[str, str]:
        starts = starts_of(np.bincount(owners, minlength=len(self.owners.rows)))
        columns = {self.kind.measure: self.pairs[self.kind.measure]}
        for figure in self.kind.figures:
            column = self.pairs[figure.key]
            columns[figure.key] = pc.round(column, figure.digits) if figure.digits else column
        table, ids, blocks = pa.table(columns).combine_chunks(), self.owners.ids, {}
        for number, start, stop in block_ranges(len(ids)):
            rows = order[starts[start] : starts[stop]]
            codes = b"" if self.shares is None else (self.shares[:, rows] + FIRST_CODE).tobytes()
            block = {
                "lengths": np.diff(starts[start : stop + 1]).tolist(),
                "members": members[rows].tolist(),
                "figures": table.take(rows).to_pydict(),
                "shares": codes.decode("latin-1"),
                "whyEmpty": [self.why_empty.get(id, "") for id in ids[start:stop].to_pylist()],
            }
            blocks[f"{self.kind.key}-{number}"] = packed(block)
        return blocks

    def _reverse(self, times: pa.Table, owners: np.ndarray, members: np.ndarray) -> dict[str, str]:
        """`owners` and `members` are the pairs' places, in the order of member and then of rank."""
        starts = starts_of(np.bincount(members, minlength=len(self.members.rows))).tolist()
        totals = to_numpy(times["times"].take(pc.index_in(self.members.ids, times["id"])))
        places = owners.tolist()

        def listers(member: int) -> Sequence[int]:
            return places[starts[member] : min(starts[member + 1], starts[member] + MOST_LISTERS)]

        return {
            f"{self.kind.key}-reverse-{number}": packed(
                {"totals": totals[start:stop].tolist(), "owners": list(map(listers, range(start, stop)))}
            )
            for number, start, stop in block_ranges(len(totals))
        }


def rank_notice(lists: Sequence[Lists], length: int) -> list[str]:
    """Says so if lists of this length are cut."""
    held = min(ranks_held(each.owners) for each in lists)
    return [f"Lists of {length:,} stop at rank {held} here. `nearkin show` gives all."] if length > held else []


def times_listed(db: Connection, table: str, column: str) -> pa.Table:
    return db.table(f"select {column} as id, count(*) as times from result.{table} group by id")
