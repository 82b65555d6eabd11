"""What content does for items with no ratings, on MovieTweetings with each film's title, year and genres."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from benchmarks.measure import DATA
from benchmarks.ratings_data import job_of, movietweetings
from nearkin.tasks.evaluate.splits import Split
from nearkin.tasks.ratings.evaluation import evaluate_job


def rows(folder: Path) -> Iterator[dict[str, str]]:
    films = pd.read_csv(DATA / "movietweetings_100k_movies.csv", dtype=str)
    films = films.assign(year=films.title.str[-5:-1], title=films.title.str[:-7])
    attributes = {"title": "text", "year": "numeric", "genres": "tags"}
    items, ratings = {"data": pa.table(films), "id": "movie_id", "attributes": attributes}, movietweetings()
    for seed in range(5):
        split = Split(seed=seed, cold_items=0.1).held_out
        found, alone = (evaluate_job(job, split, apart=True) for job in (job_of(ratings, items=items), job_of(ratings)))
        ours, chance = (found.figure(method, "nDCG", part="cold items") for method in ("nearkin", "random"))
        errors = (found.figure(method, "RMSE", part="cold items") for method in ("nearkin", "bias"))
        yield {
            "seed": str(seed),
            "cold nDCG@10 over random": f"{ours / chance:.1f}×",
            "cold RMSE / bias": " / ".join(f"{error:.3f}" for error in errors),
        } | {
            f"warm {name} / alone": " / ".join(
                f"{job.figure('nearkin', key, part='warm'):.4f}" for job in (found, alone)
            )
            for name, key in {"nDCG@10": "nDCG", "RMSE": "RMSE"}.items()
        }
