"""Decides whose list `show` is asked for, by id or by label, and fetches it."""

from dataclasses import dataclass, field

import pyarrow as pa

from nearkin import sql
from nearkin.tasks.results import Reader
from nearkin.tasks.results.names import Name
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


def shown(reader: Reader, wanted: str, *, neighbours: bool = False, reasons: bool = True) -> Shown:
    """Recommendations or picks, where there are such and `neighbours` is not asked for, else the neighbours."""
    if isinstance(reader, NeighboursResult):
        return _of_source(reader, wanted, reader.list_table(neighbours), reasons)
    if neighbours or not reader.job.recommend:
        return _rated_alike(reader, reader.sources.of(reader.db, wanted))
    return _of_user_or_item(reader, wanted, reasons)


def _of_source(reader: NeighboursResult, wanted: str, table: str, reasons: bool) -> Shown:
    source = reader.lists.sources.with_id(wanted)
    if not len(source):
        source = reader.lists.sources.with_id(reader.sources.of(reader.db, wanted).id)
    name = Name(source["id"][0].as_py(), source["label"][0].as_py())
    return Shown(table, name, reader.lists.listed(source, table, reasons))


def _rated_alike(reader: RatingsResult, name: Name) -> Shown:
    return Shown("neighbours", name, reader.neighbours(name.id))


def _of_user_or_item(reader: RatingsResult, wanted: str, reasons: bool) -> Shown:
    """An id wins over a label, and a user over an item. Text that is neither's is the id of a new user."""
    db, has_item_lists = reader.db, reader.sources is reader.items
    user, item = reader.users.by_id(db, wanted), reader.items.by_id(db, wanted) if has_item_lists else None
    if not (user or item):
        user = reader.users.by_label(db, wanted)
        item = reader.items.by_label(db, wanted) if has_item_lists and not user else None
    if user:
        stored = None if reasons else db.table(sql.render("results/recommended", user=user.id))
        rows = reader.recommendations(user.id) if stored is None else stored
        return Shown("recommendations", user, rows, also_item=item)
    if item:
        return _rated_alike(reader, item)
    rows = reader.recommendations(wanted)
    is_a_name = has_item_lists and any(map(str.isalpha, wanted))
    alike = reader.items.alike(db, wanted, containing=True) if is_a_name else []
    return Shown("recommendations", Name(wanted), rows if reasons else rows.drop_columns("reason"), False, alike=alike)
