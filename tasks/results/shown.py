"""Decides whose list `show` is asked for, by id or by label, and fetches it."""

from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from nearkin.tasks.results import Reader
from nearkin.tasks.results.lists import NeighbourLists
from nearkin.tasks.results.lookup import RowLookup, fits_in_memory
from nearkin.tasks.results.names import Name, Names
from nearkin.tasks.results.neighbours import NeighboursResult
from nearkin.tasks.results.ratings import RatingsResult


@dataclass(frozen=True)
class Shown:
    table: str
    """Where the rows come from: `neighbours`, `picks` or `recommendations`."""
    name: Name
    rows: pa.Table
    is_known: bool = True
    """False for a user who is not in the ratings."""
    also_item: Name | None = None
    """The item that has the same id as this user."""
    alike: list[Name] = field(default_factory=list)
    """For an unknown user, the items whose labels hold the text that was asked for."""


class SourceLists:
    def __init__(self, reader: NeighboursResult) -> None:
        self.reader, self._lists = reader, NeighbourLists(reader.features)

    def show(self, wanted: str, *, neighbours: bool = False, reasons: bool = True) -> Shown:
        """Picks, where there are such and `neighbours` is not asked for, else the neighbours."""
        reader, table = self.reader, self.reader.list_table(neighbours)
        source = self._lists.sources.with_id(wanted)
        if not len(source):
            source = self._lists.sources.with_id(reader.sources.of(reader.db, wanted).id)
        return Shown(table, _name(source), self._lists.listed(source, table, reasons))


class UserAndItemLists:
    def __init__(self, reader: RatingsResult) -> None:
        self.reader, self.db = reader, reader.db
        lookup = partial(RowLookup, reader.db, may_hold=fits_in_memory(reader.db, reader.options))
        self._names = {names: lookup(names.query) for names in (reader.users, reader.items)}
        self._neighbours = lookup("from result.neighbours", ["source_id", "rank"])
        self._recommendations = lookup("from result.recommendations", ["user_id", "rank"])

    def show(self, wanted: str, *, neighbours: bool = False, reasons: bool = True) -> Shown:
        """An id wins over a label, and a user over an item. Text that is neither's is the id of a new user."""
        reader, has_item_lists = self.reader, self.reader.sources is self.reader.items
        if neighbours or not reader.job.recommend:
            return self._similar(self._by_id(reader.sources, wanted) or reader.sources.of(self.db, wanted))
        user, item = self._by_id(reader.users, wanted), self._by_id(reader.items, wanted) if has_item_lists else None
        if not (user or item):
            user = reader.users.by_label(self.db, wanted)
            item = reader.items.by_label(self.db, wanted) if has_item_lists and not user else None
        if user:
            rows = (
                reader.recommendations(user.id) if reasons else self._listed(self._recommendations, user, reader.items)
            )
            return Shown("recommendations", user, rows, also_item=item)
        if item:
            return self._similar(item)
        rows = reader.recommend([])
        # Words are as likely a part of a title as a new user's id.
        is_a_title = has_item_lists and (" " in wanted or wanted.isalpha())
        alike = reader.items.alike(self.db, wanted, containing=True) if is_a_title else []
        return Shown(
            "recommendations", Name(wanted), rows if reasons else rows.drop_columns("reason"), False, alike=alike
        )

    def _by_id(self, names: Names, id: str) -> Name | None:
        row = self._names[names].with_id(id)
        return _name(row) if len(row) else None

    def _similar(self, name: Name) -> Shown:
        return Shown("neighbours", name, self._listed(self._neighbours, name, self.reader.targets))

    def _listed(self, lists: RowLookup, owner: Name, members: Names) -> pa.Table:
        """`rank`, the member's id and `label`, and then the list's other columns."""
        rows = lists.with_id(owner.id)
        member, *others = (name for name in rows.column_names if name not in (lists.key, "rank"))
        labels = self._names[members].for_each(rows[member])["label"]
        return rows.select(["rank", member, *others]).add_column(2, "label", labels)


def lists_of(reader: Reader) -> SourceLists | UserAndItemLists:
    return SourceLists(reader) if isinstance(reader, NeighboursResult) else UserAndItemLists(reader)


def _name(row: pa.Table) -> Name:
    return Name(row["id"][0].as_py(), row["label"][0].as_py())
