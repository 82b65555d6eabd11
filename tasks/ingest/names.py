"""Matches the job's names with those of a file's columns, tables and sheets."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any

from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.database import connect
from nearkin.tasks.ingest.sheet import folded

ROW = "_nearkin_row"


def locate(headers: Sequence[str], columns: Sequence[str], label: str) -> dict[str, int]:
    """The place of each of the job's columns that the table has. The exact spelling wins over a looser one."""
    ways: list[Callable[[str], str]] = [str, lambda name: name.strip().casefold(), folded]
    indexes: list[dict[str, list[int]]] = [defaultdict(list) for _ in ways]
    for way, index in zip(ways, indexes, strict=True):
        for place, header in enumerate(headers):
            index[way(header)].append(place)
    # A column with no header goes by the name under which it is stored.
    indexes[0].update({unnamed(place): [place] for place, header in enumerate(headers) if not header.strip()})
    places, faults = {}, []
    for column in dict.fromkeys(columns):
        found = next(filter(None, (index.get(way(column)) for way, index in zip(ways, indexes, strict=True))), [])
        if len(found) > 1:
            numbers = listed([place + 1 for place in found])
            faults.append(f"{label}: {quoted(column)} heads more than one column ({numbers}). Rename all but one.")
        if found and column != ROW:
            places[column] = found[0]
    if faults:
        raise JobError(*faults)
    return places


def choose(names: Collection[str], asked: str | None, label: str, key: str = "table") -> str:
    """The table or sheet that the job asks for, in any letter case, or else the only one."""
    alike = [name for name in names if not asked or name.strip().casefold() == asked.strip().casefold()]
    if len(found := [name for name in names if name == asked] or alike) == 1:
        return found[0]
    choice = f"Its {key}s are {listed(list(names))}." if names else f"It has no {key}s."
    if asked:
        raise JobError(f"{label} has no {key} {quoted(asked)}. {nearest(asked, names) or choice}")
    raise JobError(f"{label}: name the {key} to read with `{key}:` beside its path in the job. {choice}")


@lru_cache(64)
def syntax_nodes(text: str) -> list[dict[str, Any]]:
    """Every node of DuckDB's parse of a condition or a query. There are none if it is neither."""
    nodes: list[dict[str, Any]] = []

    def noted(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    with connect() as db:
        for query in (text, f"select ({text}\n)"):
            [(tree,)] = db.rows("select json_serialize_sql(?)", [query])
            nodes.clear()
            if not json.loads(tree, object_hook=noted)["error"]:
                return nodes
    return []


def mentioned(text: str | None) -> list[str]:
    """The names of the columns that an SQL condition or query refers to."""
    return [name for node in (syntax_nodes(text) if text else ()) for name in node.get("column_names", ())]


def unnamed(place: int) -> str:
    return f"column_{place + 1}"


def stored_names(headers: Sequence[str], places: dict[str, int]) -> list[str]:
    """Each column's name in DuckDB, which ignores case: the job's spelling, else the header, numbered if repeated."""
    spelling = {place: column for column, place in reversed(places.items())}
    names, taken = [""] * len(headers), {ROW}
    for place in sorted(range(len(headers)), key=lambda place: place not in spelling):
        name = wish = spelling.get(place) or headers[place].strip().replace("\0", "") or unnamed(place)
        copy = 1
        while name.lower() in taken:
            copy += 1
            name = f"{wish}_{copy}"
        taken.add(name.lower())
        names[place] = name
    return names
