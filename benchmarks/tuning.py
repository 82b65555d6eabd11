"""`tune` on public data, and what `diversity` and `boost` add to a run."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from benchmarks.measure import DATA, NEARKIN, Row, command
from benchmarks.tables import adult


def held_out(job: Path, *evidence: object) -> float:
    """The first score of `nearkin evaluate`, on the rows that `tune` holds out."""
    done = subprocess.run([NEARKIN, "evaluate", job, *evidence, "--format", "json"], capture_output=True, check=True)
    [figures] = (each["methods"] for each in json.loads(done.stdout)["sections"] if each["title"] == "held out")
    return next(iter(figures["neighbours"].values()))


def tuned(folder: Path, name: str, keys: dict[str, Any], *evidence: object) -> tuple[Any, float, float]:
    """The cost, and the scores before and after."""
    job, out = folder / f"{name}.yaml", folder / f"{name}-tuned.yaml"
    YAML().dump(keys, job)
    before = held_out(job, *evidence)
    cost = command(NEARKIN, "tune", job, *evidence, "--out", out, "--force", repeats=1)
    return cost, before, held_out(out, *evidence)


def _adult(folder: Path) -> Row:
    keys = {"source": str(DATA / "adult.csv"), "attributes": adult()[1]}
    cost, before, after = tuned(folder, "adult", keys, "--label", "income")
    note = (
        f"held-out rows' neighbours with another label: {1 - before:.1%} → {1 - after:.1%}, "
        f"{(after - before) / (1 - before):.1%} fewer"
    )
    return Row("`nearkin tune --label income`, adult.csv", cost, note=note)


def rows(folder: Path) -> Iterator[Row]:
    if DATA.is_dir():
        yield _adult(folder)
