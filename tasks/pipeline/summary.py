"""What a run did."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nearkin import sql
from nearkin.schemas.wording import listed
from nearkin.tasks.publish.outputs.tables import RANKED_TABLES
from nearkin.tasks.publish.result_file import open_result

_SAMPLED = (*(ranked.table for ranked in RANKED_TABLES), *(ranked.changes for ranked in RANKED_TABLES), "rejected")


@dataclass(frozen=True)
class Summary:
    out: Path
    counts: dict[str, float]
    seconds: dict[str, float]
    """By step."""
    unchanged: bool = False
    """The result was already that of this job and these inputs, so nothing was ranked."""
    accepted: list[str] = field(default_factory=list)
    """The checks that failed, in a run with `accept`."""
    delivered: list[tuple[str, int]] = field(default_factory=list)
    """Each place that was loaded, and its rows."""
    server: str | None = None
    """The Prefect server that has a record of the run, unless nearkin started it."""

    def __str__(self) -> str:
        counts = ", ".join(f"{name.replace('_', ' ')} {figure(name, count)}" for name, count in self.counts.items())
        current = f"{self.out} is up to date: the job and its inputs are unchanged. --force runs it anyway."
        lines = [current if self.unchanged else f"Wrote {self.out}: {counts}."]
        if self.accepted:
            lines.append(f"Published with --accept, although it failed {listed(self.accepted)}.")
        lines += [f"Delivered {rows:,} row{'s' * (rows != 1)} to {place}." for place, rows in self.delivered]
        if self.server:
            lines.append(f"The Prefect server at {self.server} has a record of this run.")
        return "\n".join(lines)


def figure(name: str, count: float) -> str:
    return f"{count:.2%}" if name == "sparsity" else f"{count:,}"


def samples(result: Path, rows: int = 20) -> dict[str, list[dict[str, Any]]]:
    """The first rows of each list that a result has, as text."""
    db, _ = open_result(result)
    with db:
        ours = {name for (name,) in db.rows("select name from result.internal.published")}
        found = {
            table: db.table(
                f"select left(columns(*)::text, 200) as '\\0' from result.{sql.name(table)} limit {rows}"
            ).to_pylist()
            for table in _SAMPLED
            if table in ours
        }
    return {table: sample for table, sample in found.items() if sample}
