"""nDCG@10 of what comes next, with and without `ratings.time`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import DATA
from benchmarks.ratings_data import among, job_of, movietweetings, sequences
from nearkin.tasks.ratings.evaluation import evaluate_job


def _row(name: str, table: pd.DataFrame, held: pd.DataFrame) -> dict[str, str]:
    timed, plain = (evaluate_job(job_of(table, time), partial(among, held)) for time in ("timestamp", None))
    figures = {"with time": (timed, "nearkin"), "without": (plain, "nearkin")}
    figures |= {"trending": (timed, "trending"), "popularity": (timed, "popularity")}
    return {"data, and what is held out": name} | {
        head: f"{found.figure(method, 'nDCG'):.3f}" for head, (found, method) in figures.items()
    }


def rows(folder: Path) -> Iterator[dict[str, str]]:
    if DATA.is_dir():
        table = movietweetings().sort_values("timestamp")
        yield _row("MovieTweetings, the latest 10%", table, table[90_000:])
        shuffled = table.assign(timestamp=np.random.default_rng(0).permutation(table.timestamp))
        yield _row("the same with its times shuffled", shuffled, shuffled.sort_values("timestamp")[90_000:])
    for name, table in {
        "generated, with planted sequences": sequences(3000, 1500, follows=0.3, drift=0),
        "generated, with drifting tastes": sequences(3000, 1500, follows=0, drift=0.1),
    }.items():
        yield _row(f"{name}: each user's last five", table, table.groupby("user_id").tail(5))
