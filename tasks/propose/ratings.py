"""Recognises a table of ratings or purchases, long or wide, and a table of its items or users."""

from typing import Any

import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.wording import listed, quoted
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.ingest import read_values
from nearkin.tasks.ingest.cells import is_number
from nearkin.tasks.propose.guess import Proposal
from nearkin.tasks.propose.names import ID_NAME, name_columns
from nearkin.tasks.propose.numbers import MOST_LISTED, TIME_NAME
from nearkin.tasks.propose.profile import Column
from nearkin.tasks.propose.tables import Profile
from nearkin.tasks.ratings.data.guards import placeholder

_KEY = r"s? ?(id|name|no|nr|number|code|key|title)?"
_USER = rf"(user|customer|member|client|reviewer|rater|visitor|viewer|reader|listener|buyer|critic){_KEY}"
_BASKET = rf"(order|basket|cart|transaction|invoice|receipt|session|playlist){_KEY}"
_ITEM = rf"(item|movie|film|product|book|song|track|artist|game|article|recipe|stock|sku|isbn|asin|title){_KEY}"
_RATING = r"(.* )?(rating|score|stars|vote|grade|preference|overall)s?"
_COUNT = r"(.* )?(count|quantity|qty|plays|playcount|views|clicks|purchases|listens)"
_EVENT = r"(event|action|behaviou?r|interaction)( type| name)?"
_WIDEST_LONG_TABLE = 6
"""Without a rating, a count or an event, a wider table is more likely a list of things."""
_NOTES = {
    "repeats": "some users rated an item more than once; or mean, sum",
    "neighbours_of": "or users",
    "k": "neighbours for each",
    "recommend": "items for each user",
}


def propose_ratings(tables: list[Profile]) -> Proposal | None:
    """From a table of ratings, alone or with a table of its items or users, in either order."""
    for ratings, *others in (tables, tables[::-1]):
        roles = _roles(ratings)
        content = _content(others[0], roles) if roles and others else {}
        if roles and (content or not others):
            proposal = _long(ratings, roles)
            proposal.keys |= content
        elif not others and (wide := _wide(ratings.columns)):
            proposal = Proposal({"ratings": ratings.keys | wide})
        else:
            continue
        proposal.keys |= {"neighbours_of": "items", "k": 50, "recommend": 10}
        proposal.notes |= _NOTES
        if content:
            proposal.notes[next(iter(content))] = "for labels. With `attributes`, its columns count too"
        proposal.remarks.append(
            "If these are no ratings, `nearkin init --neighbours` compares the rows by their columns."
        )
        return proposal
    return None


def _roles(found: Profile) -> dict[str, Column]:
    """The columns of a long table by their keys in the job, or none if it is no such table."""
    columns = found.columns
    numbers = [c for c in columns if c.kind == "number" and not (c.written and c.written.doubt)]
    numbers = [c for c in numbers if not c.written or len(c.written.strays) <= MOST_LISTED]

    def named(pattern: str, among: list[Column]) -> Column | None:
        return next((column for column in among if column.named(pattern) and column.filled), None)

    repeating = [column for column in columns if not column.is_key]
    user = named(_USER, repeating) or named(_BASKET, repeating)
    item, rating = named(_ITEM, [c for c in repeating if c.named(ID_NAME)] + repeating), named(_RATING, numbers)
    count = named(_COUNT, [c for c in columns if is_number(c.type) and c.low > 0 and c.filled == c.rows])
    times = [
        c
        for c in columns
        if c.kind and c.filled == c.rows and not (c.written and (c.written.doubt or c.written.strays))
    ]
    time = named(TIME_NAME, [c for c in times if c.kind == "date" or c.low > 10**6 or c.named("time ?stamp|time|ts")])
    if not found.has_header and 2 <= len(columns) <= 4 and all(c.is_text or c.is_whole for c in columns[:2]):
        user, item, *rest = columns
        time = next((c for c in rest if c in times and (c.kind == "date" or c.low > 10**8)), None)
        rating = next((c for c in rest if c in numbers and c.few and c.high <= 100), None)
        if len(rest) != bool(time) + bool(rating):
            return {}
    elif not (user and item) and rating and len(columns) > 2 and all(column.named(ID_NAME) for column in columns[:2]):
        user, item = columns[:2]
    if not (user and item) or user.is_key or item.is_key:
        return {}
    if not rating and item.distinct > 0.9 * item.rows:
        return {}
    telling = rating or named(_COUNT, columns) or named(_EVENT, columns) or user.named(_BASKET)
    if len(columns) > _WIDEST_LONG_TABLE and not telling:
        return {}
    roles = {"user": user, "item": item, "rating": rating, "count": None if rating else count, "time": time}
    return {role: column for role, column in roles.items() if column}


def _long(found: Profile, roles: dict[str, Column]) -> Proposal:
    table, notes = found.table, list(found.notes)
    keys: dict[str, Any] = dict(found.keys)
    names = {column: column.name if found.has_header else role for role, column in roles.items()}
    if not found.has_header:
        keys["header"] = [names[column] for column in found.columns]
    keys |= {role: names[column] for role, column in roles.items()}
    rating = roles.get("rating")
    if rating and (blanks := _blanks(rating)):
        keys["missing_value"] = blanks
        notes.append(f"{listed(blanks, 3)} is taken for no rating")
    if not rating and any(column.named("ratings?") for column in found.columns):
        keys["rating"] = None
    if blank := [names[roles[role]] for role in ("user", "item") if roles[role].filled < table.rows]:
        keys["where"] = " and ".join(f"{sql.name(name)} is not null" for name in blank)
        notes.append(f"some rows have no {listed(blank)}")
    if roles["user"].named(_BASKET):
        notes.append(f"each {quoted(roles['user'].name)} is a basket, so neighbours are bought together")
    if "time" in roles:
        notes.append("with `time`, the top lists are for what comes next")

    proposal = Proposal({"ratings": keys}, notes={"ratings": "; ".join(notes)})
    pair = ", ".join(sql.name(roles[role].name) for role in ("user", "item"))
    if rating and table.db.rows(f"select count(distinct ({pair})) from {sql.name(table.name)}")[0][0] < table.rows:
        proposal.keys["repeats"] = "last"
    unused = [column for column in found.columns if column not in names]
    for event in (column for column in unused if column.named(_EVENT)):
        remedy = "so every event counts alike. `sql` can turn it into a `count`, or `where` keep one kind"
        proposal.remarks.append(f"Left out: {quoted(event.name)} ({listed(event.few, 4)}), {remedy}.")
    if others := [column.name for column in unused if not column.named(_EVENT)]:
        proposal.remarks.append(f"Left out: {listed(others, 30)}.")
    return proposal


def _blanks(rating: Column) -> list[str]:
    """The values among the ratings that are words, or placeholders such as -1."""
    numbers = to_numpy(rating.read("number").drop_null())
    found = placeholder(numbers, wide=False) if len(numbers) else None
    return [*(rating.written.strays if rating.written else []), *([f"{found[0]:g}"] if found else [])]


def _content(found: Profile, roles: dict[str, Column]) -> dict[str, Any]:
    """The job's `items` or `users`, if the table has ids that most of the ratings name."""
    fits = []
    for role in ("item", "user"):
        named = read_values(roles[role].sample.drop_null(), "id")
        for key in (column for column in found.columns if column.is_key):
            share = pc.mean(pc.is_in(named, key.read("id"))).as_py()
            # Both kinds of id may be small numbers, and then only the names tell them apart.
            by_name = key.words == roles[role].words or key.named(_ITEM if role == "item" else _USER)
            fits += [((by_name, key.named(ID_NAME), role == "item", share), role, key)] if share > 0.5 else []
    if not fits:
        return {}
    _, role, key = max(fits, key=lambda fit: fit[0])
    labels = [column.name for column in name_columns(found.columns, key.name, None) if column is not key]
    return {f"{role}s": found.keys | {"id": key.name} | ({"label": labels[0]} if labels else {})}


def _wide(columns: list[Column]) -> dict[str, Any] | None:
    """Ids, and then columns on one short scale. With no gaps in them, they are more likely a thing's features."""
    users, *items = columns
    items = [item for item in items if item.filled]
    if not users.is_key or len(items) < 3 or not all(is_number(item.type) and item.few for item in items):
        return None
    scale = {value for item in items for value in item.few}
    if len(scale) > 25 or not -10 <= min(scale) <= max(scale) <= 10:
        return None
    blanks = 1 - sum(item.filled for item in items) / (len(items) * users.rows)
    zeros = sum(item.values.count(0) for item in items) / sum(len(item.values) for item in items)
    if {value for value in scale if value < 0} == {-1} and max(scale) > 1:
        return {"layout": "wide", "missing_value": -1}
    if not blanks and zeros > 0.5 and (max(scale) > 1 or users.named(_USER)):
        return {"layout": "wide", "missing_value": 0}
    if blanks >= 0.1 or users.named(_USER):
        return {"layout": "wide"} | ({} if blanks else {"missing_value": None})
    return None
