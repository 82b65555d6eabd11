"""How a list of neighbours, picks or recommendations is laid out."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from rich.text import Text

from nearkin.display.cells import Cells, cell, decimal, text
from nearkin.display.texts import remainder, text_attributes
from nearkin.display.view import View
from nearkin.schemas.job import Job
from nearkin.tasks.results.shown import Shown

LEAST_REASON = 0.1
"""A smaller share of a distance is no reason, unless it is the largest."""
LONGEST_NAME, LONGEST_REASONS = 60, 60


def shown_view(shown: Shown, job: Job) -> View:
    rows, name = shown.rows.to_pylist(), str(shown.name)
    if shown.table == "recommendations":
        name += "" if shown.is_known else ", who is not in the ratings"
        return recommendations_view(shown.rows, f"to {name}", _other_readings(shown))
    if not rows:
        return View("", [], [f"{name} has no {shown.table}. `nearkin explain` says why not."])
    if shown.table == "picks":
        return View(f"Picked for {name}", [_ranked(row) | _pick(row, job) | _reasons(row, job) for row in rows])
    return View(f"Nearest to {name}", [_ranked(row) | _overlap(row) | _reasons(row, job) for row in rows])


def recommendations_view(rows: pa.Table, whom: str, notes: list[str]) -> View:
    if not len(rows):
        return View("", [], [f"There is nothing left to recommend {whom}.", *notes])
    return View(f"Recommended {whom}", [_recommendation(row) for row in rows.to_pylist()], notes)


def query_view(described: pa.Table, where: str | None) -> View:
    """`described` may have a `label`, and the targets' own values after `distance`."""
    if not len(described):
        drop = "`where` and the job's rules drop" if where else "the job's rules drop"
        return View("", [], [f"No neighbours: {drop} every target, or none of these values counts."])
    own = described.column_names[described.column_names.index("distance") + 1 :]
    rows = described.to_pylist()
    own = [column for column in own if any(not row.get("label") or row[column] != row["label"] for row in rows)]
    return View("", [_ranked(row) | {column: cell(row[column]) for column in own} for row in rows])


def _other_readings(shown: Shown) -> list[str]:
    if item := shown.also_item:
        return [f"{item.quoted()} is an item too. Ask with `--neighbours` for the items like it."]
    return [f"Did you mean the item {' or '.join(item.quoted() for item in shown.alike)}?"] if shown.alike else []


def _ranked(row: Mapping[str, Any], noun: str = "target") -> dict[str, Text | None]:
    """The cells that every list starts with."""
    id, label = row[f"{noun}_id"], row.get("label")
    return {
        "rank": text(row["rank"]),
        noun: text(id, "cyan"),
        "name": cell(label, LONGEST_NAME) if label and label != id else None,
        "distance": decimal(row.get("distance")),
    }


def _overlap(row: Mapping[str, Any]) -> dict[str, Text | None]:
    return {"overlap": text(row["overlap"]) if "overlap" in row else None}


def _pick(row: Mapping[str, Any], job: Job) -> dict[str, Text | None]:
    return {
        "boost": decimal(row["boost"]) if job.boost else None,
        "spread": decimal(row["spread"]),
        "score": decimal(row["score"]) if job.boost or job.diversity else None,
        "rank by distance": text(row["neighbour_rank"]),
    }


def _reasons(row: Mapping[str, Any], job: Job) -> dict[str, Text | None]:
    """A text that the line already shows is not printed again: its attribute gets its share instead."""
    parts = [part for i, part in enumerate(row.get("differs_in", [])[:2]) if i == 0 or part["share"] >= LEAST_REASON]
    words, shown, texts = [], [row["label"]], text_attributes(job)
    for name, value, share in map(dict.values, parts):
        if name in texts and value and (remainder(value, shown) != value or any(own and value in own for own in shown)):
            words.append(text(f"{name} {share:.0%}", "dim"))
        else:
            words.append(text(f"{name}: ", "dim") + cell(value, LONGEST_REASONS // len(parts)))
            shown += [value] * (name in texts)
    return {"differs most in": Text(", ", no_wrap=True, overflow="ellipsis").join(words) or None}


def _recommendation(row: Mapping[str, Any]) -> Cells:
    return _ranked(row, "item") | {
        "score": decimal(row["score"]),
        "prediction": decimal(row["prediction"], 1),
        "why": text(row["reason"]) if "reason" in row else None,
    }
