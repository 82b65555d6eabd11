"""A default job on the Gowalla split of the NGCF and LightGCN papers, beside implicit's ALS and published figures."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

import nearkin
from benchmarks.measure import DATA, Cost, call, first_run
from nearkin.tasks.evaluate import metrics

K, BASKETS = 20, 300
# From the results table of github.com/gusye1234/LightGCN-PyTorch, and the leader board in the README of NESCL's code.
PUBLISHED = {
    "LightGCN, 3 layers (He and others, 2020)": (0.1824, 0.1547),
    "GF-CF (2021)": (0.1849, 0.1518),
    "BSPM-EM (2022)": (0.1920, 0.1597),
    "NESCL (Sun and others, 2024)": (0.1917, 0.1617),
}


def _row(method: str, recall: float, ndcg: float, whole: Cost | None, basket: Cost | None) -> dict[str, str]:
    times = {"fit and top 20": str(whole or ""), "one basket": f"{basket.seconds * 1000:.2f} ms" if basket else ""}
    return {"method": method, "recall@20": f"{recall:.4f}", "nDCG@20": f"{ndcg:.4f}"} | times


def _figures(ranks: csr_array, test: csr_array) -> tuple[float, float]:
    found = metrics.accuracy(ranks, test, np.flatnonzero(np.diff(test.indptr)), K)
    return found["recall"], found["nDCG"]


def _median(calls: list[partial]) -> Cost:
    return Cost(float(np.median([call(one, 1).seconds for one in calls])))


def _nearkin(folder: Path, training: csr_array, test: csr_array) -> dict[str, str]:
    job = folder / "gowalla.yaml"
    job.write_text(f"ratings: {{path: '{DATA / 'gowalla' / 'train.parquet'}'}}\nrecommend: {K}")
    whole = first_run(job, "--direct", repeats=2, patience=30)
    with nearkin.Result(job.with_suffix(".duckdb")) as result:
        ranks, *pair = (
            np.asarray(result.recommendations[name].cast(pa.int32())) for name in ("rank", "user_id", "item_id")
        )
        basket = _median(
            [partial(result.recommend, training[[user]].indices.tolist()) for user in range(BASKETS, 2 * BASKETS)]
        )
    return _row(
        "nearkin, `--direct`, whole command", *_figures(csr_array((ranks, pair), test.shape), test), whole, basket
    )


def _als(training: csr_matrix, test: csr_array) -> dict[str, str]:
    from implicit.als import AlternatingLeastSquares

    users, found = np.arange(training.shape[0]), []

    def fit_and_list() -> None:
        peer = AlternatingLeastSquares(factors=128, alpha=10, regularization=10, random_state=0)
        peer.fit(training, show_progress=False)
        found[:] = peer, peer.recommend(users, training, K)[0]

    # implicit asks for one BLAS thread while it fits on its own threads.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1, "blas"):
        whole = call(fit_and_list, 2, 20)
        peer, items = found
        ask = partial(peer.recommend, 0, N=K, recalculate_user=True)
        basket = _median([partial(ask, training[user]) for user in range(BASKETS, 2 * BASKETS)])
    ranks = csr_array((np.tile(np.arange(1, K + 1), len(users)), (users.repeat(K), items.ravel())), test.shape)
    return _row("implicit's ALS, 128 factors, in memory", *_figures(ranks, test), whole, basket)


def rows(folder: Path) -> Iterator[dict[str, str]]:
    parts = [pq.read_table(DATA / "gowalla" / f"{part}.parquet") for part in ("train", "test")]
    shape = tuple(1 + max(np.max(part[side]) for part in parts) for side in (0, 1))
    training, test = (
        csr_array((np.ones(len(part), "f4"), tuple(map(np.asarray, part.columns))), shape) for part in parts
    )
    yield _nearkin(folder, training, test)
    yield _als(csr_matrix(training), test)
    for method, figures in PUBLISHED.items():
        yield _row(f"{method}, as published", *figures, None, None)
