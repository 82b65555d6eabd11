"""Tables of numbers and categories, real and generated, beside FAISS, scikit-learn and k-d trees."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks import peers, tables
from benchmarks.jobs import Contest, generated
from benchmarks.measure import DATA, Row, first_run


def _public() -> Iterator[Row]:
    adult, attributes = tables.adult()
    work = "adult.csv, 32,561 rows"
    yield Contest(adult, None, {"attributes": attributes, "metric": "manhattan"}).row(f"{work}, Manhattan")
    yield Contest(adult, None, {"attributes": attributes}).hnsw_row(f"{work}, Euclidean")
    diamonds, attributes = tables.diamonds()
    yield Contest(diamonds, None, {"attributes": attributes}).row("diamonds.csv, 53,940 rows")


def _catalogue(folder: Path) -> Iterator[Row]:
    yield generated(1_000, 1_000).row("catalogue 1,000²")
    yield generated(100_000, 100_000, categories=()).row("5 numeric columns, 100,000²")
    contest, work = generated(100_000, 100_000), "catalogue 100,000²"
    flat = "FAISS flat", peers.cost_of(peers.faiss_flat, *contest.matrices(), patience=6)
    yield Row(work, contest.python(), *flat)
    yield contest.hnsw_row(work)
    job = contest.file(folder / "small")
    yield Row(f"{work}, `--direct`", first_run(job, "--direct"), *flat)
    yield Row(f"{work}, as a flow", first_run(job, repeats=2), *flat, note="with Prefect's start")
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "compiled")):
        first = first_run(job, "--direct", repeats=1)
    yield Row(f"{work}, `--direct`, the first run after installing", first, note="compiles the search, once")

    contest = generated(1_000_000, 1_000_000)
    ours = first_run(contest.file(folder / "large"), "--direct", repeats=2, patience=20)
    theirs = peers.cost_of(peers.faiss_flat, *contest.matrices(), patience=8)
    yield Row("catalogue 1M², `--direct`", ours, "FAISS flat", theirs)


def rows(folder: Path) -> Iterator[Row]:
    if DATA.is_dir():
        yield from _public()
    yield from _catalogue(folder)
