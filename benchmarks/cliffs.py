"""Shapes on which a search could take far more time or memory than its size calls for, at one and ten times the size.

Each runs as a whole `--direct` command, which is stopped at a cap on time or memory.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks import tables
from benchmarks.catalogue import write_job
from benchmarks.measure import DATA, NEARKIN, Cost, OverCapError, command

CAP_SECONDS, CAP_BYTES = 60, 4 * 10**9
Shape = tuple[pa.Table, pa.Table | None, dict[str, Any]]
"""The source, the target and the job's other keys."""


def _alone(values: Any, **options: Any) -> Shape:
    return tables.with_ids(value=values), None, {"attributes": {"value": options}}


def long_texts(rows: int) -> Shape:
    return _alone(tables.texts(rows, 1, lengths=(500, 501)), type="text")


def many_tags(rows: int) -> Shape:
    return _alone(tables.texts(rows, 1, words=5000, lengths=(200, 201), joint="|"), type="tags")


def long_spellings(rows: int) -> Shape:
    return _alone(tables.texts(rows, 1, lengths=(20, 21)), type="spelling")


def many_pairs(rows: int) -> Shape:
    random = np.random.default_rng(0)
    pairs = [[f"v{a}", f"v{b}", random.integers(1, 10).item() / 10] for a in range(60) for b in range(a)]
    table = tables.with_ids(kind=[f"v{code}" for code in random.integers(60, size=rows)], size=random.random(rows))
    return table, None, {"attributes": {"kind": {"type": "categorical", "pairs": pairs}, "size": {"type": "numeric"}}}


def taxonomy(rows: int) -> Shape:
    paths = pyarrow.csv.read_csv(DATA / "bestbuy_categories.csv")["path"]
    return _alone(paths.take(np.arange(rows) % len(paths)), type="hierarchy")


def giant_targets(rows: int) -> Shape:
    """Three targets cover every source, and so are in every list."""
    source, target = (tables.texts(rows, seed, words=5000, lengths=(3, 8), joint="|") for seed in (1, 2))
    giants = pa.array(["|".join(tables.names(5000, 0).to_pylist())] * 3)
    keys = {"attributes": {"value": {"type": "tags", "measure": "coverage"}}}
    return tables.with_ids(value=source), tables.with_ids(value=pa.concat_arrays([giants, target[3:]])), keys


def heavy_ties(rows: int) -> Shape:
    """Half of all targets tie, though no two are identical."""
    table = tables.with_ids(kind=np.arange(rows) % 2, code=np.arange(rows))
    attributes = {"kind": {"type": "categorical", "weight": 1e5}, "code": {"type": "categorical"}}
    return table, None, {"attributes": attributes, "normalise": False, "metric": "manhattan"}


def all_avoided(rows: int) -> Shape:
    random = np.random.default_rng(0)
    source = tables.with_ids(value=["nuts|milk|eggs"] * rows, size=random.random(rows))
    target = tables.with_ids(value=random.choice(["nuts", "milk|soy", "eggs|fish"], rows), size=random.random(rows))
    attributes = {"value": {"type": "tags", "measure": "avoid", "required": True}, "size": {"type": "numeric"}}
    return source, target, {"attributes": attributes}


SHAPES: dict[str, tuple[Callable[[int], Shape], int]] = {
    "texts of 500 words": (long_texts, 1_500),
    "200 tags a row": (many_tags, 2_000),
    "spellings of 200 letters": (long_spellings, 300),
    "a category with 1,770 `pairs`": (many_pairs, 5_000),
    "Best Buy's taxonomy": (taxonomy, 4_584),
    "three targets with 5,000 tags each, under `coverage`": (giant_targets, 5_000),
    "ties under `normalise: false`, with a weight of 100,000": (heavy_ties, 20_000),
    "a required `avoid` that every target fails": (all_avoided, 20_000),
}


def _run(job: Path, engine: str, seconds: float) -> Cost | None:
    job.with_suffix(".duckdb").unlink(missing_ok=True)
    with suppress(OverCapError):
        words = "run", job, "--direct", "--engine", engine, "--memory", "2GB"
        return command(NEARKIN, *words, repeats=1, caps=(seconds, CAP_BYTES))
    return None


def rows(folder: Path) -> Iterator[dict[str, str]]:
    for name, (shape, size) in SHAPES.items():
        if shape is taxonomy and not DATA.is_dir():
            continue
        small, large = (
            write_job(folder / str(rows), source, target, **keys)
            for rows in (size, 10 * size)
            for source, target, keys in [shape(rows)]
        )
        index, auto = _run(small, "index", CAP_SECONDS), _run(small, "auto", CAP_SECONDS)
        sql = _run(small, "sql", auto.seconds if auto else CAP_SECONDS)
        better = min((cost.seconds for cost in (index, sql) if cost), default=0)
        yield {
            "shape": name,
            "rows": f"{size:,}",
            "`auto`": str(auto or "over the cap"),
            "beside the better engine": f"{auto.seconds / better:.2f}×" if auto and better else "",
            "ten times the rows": str(_run(large, "auto", CAP_SECONDS) or "over the cap"),
        }
