"""The tables of ratings whose accuracy is measured, and how they are split."""

import zlib

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.measure import DATA
from nearkin.schemas.job import parse_job
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.ratings.data.matrix import Matrix


def job_of(table: pd.DataFrame, time: str | None = None, **keys: object) -> RatingsJob:
    ratings = {"data": pa.table(table), "rating": "rating" if "rating" in table else None, "time": time}
    job = parse_job({"ratings": ratings, **keys})
    assert isinstance(job, RatingsJob)
    return job


def movietweetings() -> pd.DataFrame:
    table = pd.read_csv(DATA / "movietweetings_100k_ratings.csv", dtype={"user_id": str, "movie_id": str})
    return table.rename(columns={"movie_id": "item_id"})


def core(table: pd.DataFrame, least: int) -> pd.DataFrame:
    """The largest part in which every user and every item has so many ratings."""
    kept = table[np.minimum(*(table.groupby(id).rating.transform("size") for id in ("user_id", "item_id"))) >= least]
    return table if len(kept) == len(table) else core(kept, least)


def latent(users: int, items: int, density: float, factors: int) -> pd.DataFrame:
    """Stars from biases, latent factors and noise. Users tend to rate what is popular and what suits them."""
    random = np.random.default_rng(0)
    taste = random.normal(size=(users, factors)) @ random.normal(size=(factors, items)) / factors**0.5
    biases = random.normal(0, 0.4, (users, 1)) + random.normal(0, 0.4, items)
    stars = np.clip(np.round(3.4 + biases + 0.7 * taste + random.normal(0, 0.6, taste.shape)), 1, 5)
    chance = np.exp(0.8 * taste + random.normal(0, 1, items) + random.normal(0, 0.5, (users, 1)))
    user, item = np.nonzero(random.random(taste.shape) < density * chance / chance.mean())
    return pd.DataFrame({"user_id": user.astype(str), "item_id": item.astype(str), "rating": stars[user, item]})


def sequences(users: int, items: int, follows: float, drift: float) -> pd.DataFrame:
    """Views, each of which is one of three planted successors of the last with the chance `follows`.

    The others suit the user's taste, of which the share `drift` is drawn anew at each view.
    """
    random, rows = np.random.default_rng(0), []
    traits, appeal = random.normal(size=(items, 8)), random.normal(0, 1, items)
    successors = random.integers(items, size=(items, 3))
    for user in range(users):
        taste, day, unseen, item = random.normal(size=8), random.uniform(0, 300), np.ones(items, bool), None
        for _ in range(10 + int(random.exponential(25))):
            taste = (1 - drift) ** 0.5 * taste + drift**0.5 * random.normal(size=8)
            item = None if item is None or random.random() > follows else random.choice(successors[item])
            if item is None or not unseen[item]:
                item = np.where(unseen, 0.6 * traits @ taste + appeal + random.gumbel(size=items), -np.inf).argmax()
            unseen[item], day = False, day + random.exponential(2)
            rows.append((str(user), str(item), day))
    return pd.DataFrame(rows, columns=["user_id", "item_id", "timestamp"])


def pairs_of(matrix: Matrix) -> pd.MultiIndex:
    """The ids of each rating's user and item."""
    entries = matrix.ratings.tocoo()
    ids = matrix.users.take(entries.row), matrix.items.take(entries.col)
    return pd.MultiIndex.from_arrays([side.to_pylist() for side in ids])


def by_checksum(table: pd.DataFrame) -> np.ndarray:
    """A fifth of the rows, the same for every program."""
    pairs = zip(table.user_id, table.item_id, strict=True)
    return np.array([zlib.crc32(f"{user},{item}".encode()) % 5 == 0 for user, item in pairs])


def among(held: pd.DataFrame, matrix: Matrix) -> np.ndarray:
    """For each rating, whether it is one of these rows."""
    return pairs_of(matrix).isin(pd.MultiIndex.from_frame(held[["user_id", "item_id"]].astype(str)))
