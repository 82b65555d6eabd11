"""The accuracy of a default ratings job beside Surprise's and implicit's, on the same held-out ratings.

`python -m benchmarks.ratings_accuracy` prints the tables of docs/ratings.md.
"""

import warnings
import zlib

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array, csr_matrix

from benchmarks.measure import DATA
from nearkin.schemas.job import parse_job
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.evaluate.splits import Split
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.evaluation import evaluate_job

COLD_SEEDS = range(5)


def movietweetings() -> pd.DataFrame:
    table = pd.read_csv(DATA / "movietweetings_100k_ratings.csv", dtype={"user_id": str, "movie_id": str})
    return table.rename(columns={"movie_id": "item_id"})[["user_id", "item_id", "rating"]]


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


def _is_held(users: list[str], items: list[str]) -> np.ndarray:
    return np.array([zlib.crc32(f"{user},{item}".encode()) % 5 == 0 for user, item in zip(users, items, strict=True)])


def _split(matrix: Matrix) -> np.ndarray:
    entries = matrix.ratings.tocoo()
    return _is_held(matrix.users.take(entries.row).to_pylist(), matrix.items.take(entries.col).to_pylist())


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


def beside_peers(name: str, table: pd.DataFrame) -> str:
    found = evaluate_job(parse_job({"ratings": {"data": pa.table(table), "rating": "rating"}}), _split)
    held = _is_held(table.user_id.tolist(), table.item_id.tolist())
    errors, gains = _surprise(table, held), _implicit(table, held)
    closest, best = min(errors, key=errors.__getitem__), max(gains, key=gains.__getitem__)
    cells = [
        f"{name} ({len(table):,} ratings, {len(table) / table.user_id.nunique() / table.item_id.nunique():.2%} full)",
        f"{found.figure('nearkin', 'RMSE', part='all'):.3f}",
        f"{errors[closest]:.3f} ({closest})",
        f"{found.figure('nearkin', 'nDCG', part='all'):.3f}",
        f"{gains[best]:.3f} ({best})",
        f"{found.figure('popularity', 'nDCG', part='all'):.3f}",
    ]
    return f"| {' | '.join(cells)} |"


def cold_start(seed: int) -> str:
    films = pd.read_csv(DATA / "movietweetings_100k_movies.csv", dtype=str)
    films = films.assign(year=films.title.str[-5:-1], title=films.title.str[:-7])
    attributes = {"title": "text", "year": "numeric", "genres": "tags"}
    plain = {"ratings": {"data": pa.table(movietweetings()), "rating": "rating"}}
    blended = plain | {"items": {"data": pa.table(films), "id": "movie_id", "attributes": attributes}}
    split = Split(seed=seed, cold_items=0.1).held_out
    found, alone = (evaluate_job(parse_job(keys), split, apart=True) for keys in (blended, plain))
    ours, chance = (found.figure(method, "nDCG", part="cold items") for method in ("nearkin", "random"))
    cells = [
        str(seed),
        f"{ours / chance:.1f}×",
        " / ".join(f"{found.figure(method, 'RMSE', part='cold items'):.3f}" for method in ("nearkin", "bias")),
        *(
            " / ".join(f"{job.figure('nearkin', figure, part='warm'):.4f}" for job in (found, alone))
            for figure in ("nDCG", "RMSE")
        ),
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="implicit")
    print("| data | RMSE | Surprise's best | nDCG@10 | implicit's best kNN | popularity |\n" + "|---" * 6 + "|")
    print(beside_peers("MovieTweetings", movietweetings()))
    print(beside_peers("its dense core", core(movietweetings(), 15)))
    print(beside_peers("generated, 6 factors", latent(1500, 600, 0.12, 6)))
    print(beside_peers("generated, 20 factors", latent(800, 300, 0.5, 20)))
    print("\n| seed | cold nDCG@10 over random | cold RMSE / bias | warm nDCG@10 / alone | warm RMSE / alone |")
    print("|---" * 5 + "|", *map(cold_start, COLD_SEEDS), sep="\n")
