"""The accuracy of a default ratings job beside Surprise's and implicit's, on the same held-out ratings."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, csr_matrix

from benchmarks.measure import DATA
from benchmarks.ratings_data import among, by_checksum, core, job_of, latent, movietweetings
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.ratings.evaluation import evaluate_job


def _surprise(table: pd.DataFrame, held: np.ndarray) -> dict[str, float]:
    import surprise

    reader = surprise.Reader(rating_scale=(table.rating.min(), table.rating.max()))
    training = surprise.Dataset.load_from_df(table[~held], reader).build_full_trainset()
    similarity = {"name": "pearson_baseline", "user_based": False}
    peers = {
        "BaselineOnly": surprise.BaselineOnly(verbose=False),
        "SVD": surprise.SVD(random_state=0),
        "KNNBaseline": surprise.KNNBaseline(sim_options=similarity, verbose=False),
    }
    test = list(table[held].itertuples(index=False))
    return {name: surprise.accuracy.rmse(peer.fit(training).test(test), verbose=False) for name, peer in peers.items()}


def _implicit(table: pd.DataFrame, held: np.ndarray) -> dict[str, float]:
    from implicit import nearest_neighbours as knn

    users, items = (pd.factorize(table[id])[0].astype(np.int32) for id in ("user_id", "item_id"))
    shape = users.max() + 1, items.max() + 1
    training, test = (csr_matrix((np.ones(part.sum()), (users[part], items[part])), shape) for part in (~held, held))
    judged, scores = np.intersect1d(users[held], users[~held]), {}
    for kind in (knn.CosineRecommender, knn.TFIDFRecommender, knn.BM25Recommender):
        for k in (20, 200):
            peer = kind(K=k)
            peer.fit(training, show_progress=False)
            lists, _ = peer.recommend(judged, training[judged], 10)
            row, place = np.nonzero(lists >= 0)
            listed = csr_array((place + 1, (judged[row], lists[row, place])), shape)
            name = f"{kind.__name__.removesuffix('Recommender')}, K = {k}"
            scores[name] = metrics.accuracy(listed, csr_array(test), judged, 10)["nDCG"]
    return scores


def _beside_peers(name: str, table: pd.DataFrame) -> dict[str, str]:
    table, held = table[["user_id", "item_id", "rating"]], by_checksum(table)
    found = evaluate_job(job_of(table), partial(among, table[held]))
    with warnings.catch_warnings(action="ignore"):
        errors, gains = _surprise(table, held), _implicit(table, held)
    closest, best = min(errors, key=errors.__getitem__), max(gains, key=gains.__getitem__)
    full = len(table) / table.user_id.nunique() / table.item_id.nunique()
    return {
        "data": f"{name} ({len(table):,} ratings, {full:.2%} full)",
        "RMSE": f"{found.figure('nearkin', 'RMSE'):.3f}",
        "Surprise's best": f"{errors[closest]:.3f} ({closest})",
        "nDCG@10": f"{found.figure('nearkin', 'nDCG'):.3f}",
        "implicit's best kNN": f"{gains[best]:.3f} ({best})",
        "popularity": f"{found.figure('popularity', 'nDCG'):.3f}",
        "liked nDCG@10": f"{found.figure('nearkin', 'liked nDCG'):.3f}",
    }


def rows(folder: Path) -> Iterator[dict[str, str]]:
    if DATA.is_dir():
        yield _beside_peers("MovieTweetings", movietweetings())
        yield _beside_peers("its dense core", core(movietweetings(), 15))
    yield _beside_peers("generated, 6 factors", latent(1500, 600, 0.12, 6))
    yield _beside_peers("generated, 20 factors", latent(800, 300, 0.5, 20))
