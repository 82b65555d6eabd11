"""Recognises a table of ratings, long or wide."""

from typing import Any

from nearkin import sql
from nearkin.tasks.ingest import Table
from nearkin.tasks.ingest.cells import is_number
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.types import ID_NAME

_USER = r"(user|customer|member|client|reviewer|rater|visitor|viewer|reader|listener|buyer|critic)s? ?(id|name|no)?"
_ITEM = r"(item|movie|film|product|book|song|track|artist|game|article|recipe|sku|isbn|asin|title)s? ?(id|name|title)?"
_RATING = r"(.* )?(rating|score|stars|vote|grade|preference)s?"
_COUNT = r"(.* )?(count|quantity|qty|plays|playcount|views|clicks|purchases|listens)"
_TIME = r"(.* )?(timestamp|time|date|at|ts)"
_WIDEST_LONG_TABLE = 6


def guess_ratings(table: Table, columns: list[Column]) -> dict[str, Any] | None:
    """The keys of a ratings job, with those of its table under `ratings`."""
    return _long(table, columns) or _wide(columns)


def _long(table: Table, columns: list[Column]) -> dict[str, Any] | None:
    def named(pattern: str, among: list[Column]) -> Column | None:
        return next((column for column in among if column.named(pattern)), None)

    numbers = [column for column in columns if is_number(column.type)]
    user, item, rating = named(_USER, columns), named(_ITEM, columns), named(_RATING, numbers)
    if not (user and item) and rating and len(columns) > 2 and all(column.named(ID_NAME) for column in columns[:2]):
        user, item = columns[:2]
    if not (user and item) or user.is_key or item.is_key or (len(columns) > _WIDEST_LONG_TABLE and not rating):
        return None
    time = named(_TIME, [column for column in columns if not column.is_text and column.filled == column.rows])
    roles = {"user": user, "item": item, "rating": rating, "count": not rating and named(_COUNT, numbers), "time": time}
    pair = f"({sql.name(user.name)}, {sql.name(item.name)})"
    [(pairs,)] = table.db.rows(f"select count(distinct {pair}) from {sql.name(table.name)}")
    repeats = {"repeats": "last"} if rating and pairs < table.rows else {}
    return {"ratings": {role: column.name for role, column in roles.items() if column}} | repeats


def _wide(columns: list[Column]) -> dict[str, Any] | None:
    """Ids, and then columns on one short scale. With no gaps in them, they are more likely a thing's features."""
    users, *items = columns
    items = [item for item in items if item.filled]
    if not users.is_key or len(items) < 3 or not all(is_number(item.type) and item.few for item in items):
        return None
    scale = {value for item in items for value in item.few}
    if len(scale) > 25 or not -10 <= min(scale) <= max(scale) <= 10:
        return None
    cells = [value for item in items for value in item.sample]
    if {value for value in scale if value < 0} == {-1} and max(scale) > 1:
        return {"ratings": {"layout": "wide", "missing_value": -1}}
    if None not in cells and cells.count(0) > len(cells) / 2 and (max(scale) > 1 or users.named(_USER)):
        return {"ratings": {"layout": "wide", "missing_value": 0}}
    if cells.count(None) >= len(cells) / 10 or users.named(_USER):
        return {"ratings": {"layout": "wide"} | ({} if None in cells else {"missing_value": None})}
    return None
