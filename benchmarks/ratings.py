"""Ratings jobs beside sparse top-k libraries and Surprise."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy.sparse import csr_array, csr_matrix

from benchmarks.measure import DATA, Cost, Row, call, command, first_run
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.options import Options
from nearkin.tasks.ratings import measures
from nearkin.tasks.ratings.models.baseline import fit_biases
from nearkin.tasks.ratings.search.searcher import Searcher, in_batches

K = 50
THREADS = Options().threads
SAMPLE = 5_000
# What someone would write around a peer: read, number the ids, search, name the rows again, write.
SCRIPT = """
import sys, numpy as np, pandas as pd, scipy.sparse as sp
path, side, out, threads = sys.argv[1:]
ratings = pd.read_csv(path, dtype={{"user_id": str, "item_id": str}})
(users, user_ids), (items, item_ids) = pd.factorize(ratings.user_id), pd.factorize(ratings.item_id)
rows, ids = ((users, items), user_ids) if side == "users" else ((items, users), item_ids)
rows, k, threads = sp.csr_matrix((ratings.rating.to_numpy("f4"), rows)), {k}, int(threads)
sample = np.arange(rows.shape[0])
{search}
found = found.tocoo()
pairs = pd.DataFrame({{"source": found.row, "target": found.col, "distance": 1 - found.data}})
pairs = pairs[pairs.source != pairs.target].sort_values(["source", "distance"])
pairs["rank"] = pairs.groupby("source").cumcount() + 1
pairs.assign(source=ids[pairs.source], target=ids[pairs.target]).to_parquet(out)
"""
UNIT = "unit = sp.csr_matrix(rows.multiply(1 / np.sqrt(rows.power(2).sum(axis=1))))\n"
PEERS = {
    "similaripy": "import similaripy\n"
    "found = similaripy.cosine(rows, k=k + 1, target_rows=sample, verbose=False, num_threads=threads)",
    "sparse_dot_topn": "from sparse_dot_topn import sp_matmul_topn\n"
    + UNIT
    + "found = sp_matmul_topn(unit[sample], unit.T.tocsr(), k + 1, sort=True, n_threads=threads)",
    "implicit": "from implicit.nearest_neighbours import all_pairs_knn\n"
    + UNIT
    + "found = all_pairs_knn(unit.T.tocsr().astype(float), k + 1, show_progress=False, num_threads=threads)",
}


def generated(users: int = 50_000, items: int = 10_000, count: int = 5_000_000) -> csr_array:
    """Ratings from 1 to 5. Items' popularity falls as rank^-0.8, and users' activity is log-normal."""
    random = np.random.default_rng(0)
    popularity, activity = np.arange(1, items + 1) ** -0.8, random.lognormal(0, 0.7, users)
    draws = int(count * 1.2)
    keys = random.choice(users, draws, p=activity / activity.sum()) * items
    keys += random.permutation(items)[random.choice(items, draws, p=popularity / popularity.sum())]
    keys = random.permutation(np.unique(keys))[:count]
    return csr_array((random.integers(1, 6, len(keys)).astype(float), np.int32(np.divmod(keys, items))))


def with_a_hub(users: int = 150_000, items: int = 30_000) -> csr_array:
    """Each user rated item 0 and four others."""
    random = np.random.default_rng(0)
    others = 1 + (random.integers(0, items, (users, 1)) + np.cumsum(random.integers(1, 20, (users, 4)), 1)) % (
        items - 1
    )
    columns = np.sort(np.hstack([np.zeros((users, 1), int), others])).ravel().astype(np.int32)
    values = random.integers(1, 6, len(columns)).astype(float)
    return csr_array((values, columns, np.arange(users + 1, dtype=np.int32) * 5))


def _search(ratings: csr_array, side: str, measure: str = "cosine", min_overlap: int = 2) -> Cost:
    """From a sparse matrix to ranked pairs with their distances and overlaps. DuckDB is already open."""
    keys = {"neighbours_of": side, "measure": measure, "min_overlap": min_overlap, "k": K}
    job = RatingsJob.model_validate({"ratings": {"path": "-"}, **keys})
    biases, searcher = fit_biases(ratings[:1], 1, 1), Searcher(Options("index"))

    def search(count: int | None = None) -> None:
        vectors = measures.vectors(job, ratings, biases)
        nearest = searcher.nearest(measures.comparison(job, vectors))
        for codes in in_batches(np.arange(count or vectors.shape[0], dtype=np.int32), K):
            nearest(codes)

    search(1)
    return call(search)


def _peers(ratings: csr_array, side: str, names: list[str]) -> dict[str, Cost]:
    import scipy.sparse

    rows, costs = csr_matrix(ratings if side == "users" else ratings.T, dtype="f4"), {}
    for name in names:
        # implicit cannot search for a part of the rows.
        step = 1 if rows.shape[0] <= 30_000 or name == "implicit" else rows.shape[0] // SAMPLE
        sample = np.arange(0, rows.shape[0], step)
        known = {"np": np, "sp": scipy.sparse, "rows": rows, "k": K, "threads": THREADS, "sample": sample}
        seconds = call(partial(exec, PEERS[name], known), patience=3).seconds
        costs[name] = Cost(seconds * rows.shape[0] / len(sample), sample=len(sample) if step > 1 else None)
    return costs


def _fastest(costs: dict[str, Cost]) -> tuple[str, Cost]:
    return min(costs.items(), key=lambda peer: peer[1].seconds)


def fastest_peer(ratings: csr_array, side: str) -> tuple[str, Cost]:
    return _fastest(_peers(ratings, side, list(PEERS)[: 3 if side == "items" else 2]))


def whole_script(ratings: csr_array, side: str, file: Path) -> tuple[str, Cost]:
    """From the CSV file to a Parquet one around the fastest peer, with its libraries already imported."""
    peer, _ = fastest_peer(ratings, side)
    with patch.object(sys, "argv", ["", file, side, file.with_name("peer.parquet"), THREADS]):
        return f"pandas and {peer}", call(partial(exec, SCRIPT.format(k=K, search=PEERS[peer]), {}))


def write_csv(ratings: csr_array, file: Path) -> None:
    entries = ratings.tocoo()
    table = pa.table({"user_id": entries.row, "item_id": entries.col, "rating": entries.data.astype(np.int8)})
    pyarrow.csv.write_csv(table.take(np.random.default_rng(0).permutation(len(table))), file)


def _run(folder: Path, keys: str, repeats: int = 3) -> Cost:
    job = folder / "ratings.yaml"
    job.write_text("ratings: {path: ratings.csv, rating: rating}\n" + keys)
    return first_run(job, "--direct", repeats=repeats)


def _large(folder: Path) -> Iterator[Row]:
    ratings = generated()
    write_csv(ratings, folder / "ratings.csv")
    for side in ("items", "users"):
        work, costs = f"5M ratings, 50,000 users × 10,000 items, cosine of {side}", _peers(ratings, side, list(PEERS))
        peer, cost = _fastest(costs)
        others = ", ".join(f"{name} {other.seconds:.1f} s" for name, other in costs.items() if name != peer)
        yield Row(f"{work}: the search", _search(ratings, side), peer, cost, note=others)

        script = SCRIPT.format(k=K, search=PEERS[peer])
        theirs = command(sys.executable, "-c", script, folder / "ratings.csv", side, folder / "peer.parquet", THREADS)
        ours = _run(folder, f"neighbours_of: {side}\nmeasure: cosine\nrecommend: 0")
        yield Row(f"{work}: `--direct`, CSV to result", ours, f"pandas and {peer}", theirs)
    yield Row("The same ratings, default job with top lists and predictions, `--direct`", _run(folder, "", 1))


def _hub() -> Iterator[Row]:
    ratings = with_a_hub()
    for side in ("items", "users"):
        peer, cost = fastest_peer(ratings, side)
        work = f"One item that all of 150,000 users rated, cosine of {side}: the search"
        yield Row(work, _search(ratings, side), peer, cost, note="the peer has no `min_overlap`")
    yield Row(f"{work}, `min_overlap: 1`", _search(ratings, side, min_overlap=1), peer, cost)


def _surprise() -> Iterator[Row]:
    import pandas as pd
    from surprise import Dataset, KNNBasic, Reader

    table = pd.read_csv(DATA / "movietweetings_100k_ratings.csv", usecols=[0, 1, 2], dtype={"movie_id": str})
    codes = pd.factorize(table.user_id)[0].astype(np.int32), pd.factorize(table.movie_id)[0].astype(np.int32)
    ratings = csr_array((table.rating.to_numpy(float), codes))
    training = Dataset.load_from_df(table, Reader(rating_scale=(0, 10))).build_full_trainset()
    for measure, theirs in {"pearson": "pearson", "manhattan": "msd"}.items():
        peer = KNNBasic(sim_options={"name": theirs, "user_based": False, "min_support": 2}, verbose=False)
        note = "Surprise has no Manhattan; its mean squared difference does as much work" if theirs == "msd" else ""
        ours = _search(ratings, "items", measure)
        yield Row(
            f"MovieTweetings, {measure} of items: the search",
            ours,
            "Surprise",
            call(partial(peer.fit, training), 1),
            note=note,
        )


def rows(folder: Path) -> Iterator[Row]:
    yield from _large(folder)
    yield from _hub()
    if DATA.is_dir():
        yield from _surprise()
