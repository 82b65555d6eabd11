"""How a Result shows itself."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nearkin.display.cells import cell, text
from nearkin.display.view import View
from nearkin.schemas.job import Job
from nearkin.schemas.job.neighbours import NeighboursJob

ATTRIBUTES_SHOWN = 20


def overview(path: Path, job: Job, run: Mapping[str, Any]) -> View:
    """`run` is the last row of the table `runs`."""
    title = f"nearkin.Result({str(path)!r})"
    counts = ", ".join(f"{name} {round(count, 4):,}" for name, count in json.loads(run["counts"]).items())
    made = f"Made at {run['finished_at']:%Y-%m-%d %H:%M} UTC: {counts}."
    if not isinstance(job, NeighboursJob):
        return View(title, [], [made, "Ask it with show(id), recommend(items), predict(pairs) or sql(query)."])
    rows = [
        {"attribute": cell(name), "type": text(spec.type), "weight": text(f"{spec.weight:g}")}
        for name, spec in job.attributes.items()
    ]
    more = [f"It has {len(rows) - ATTRIBUTES_SHOWN:,} more attributes."] if len(rows) > ATTRIBUTES_SHOWN else []
    advice = "Ask it with show(id), explain(source_id, target_id), query(column=value) or sql(query)."
    return View(title, [*rows[:ATTRIBUTES_SHOWN]], [*more, made, advice])
