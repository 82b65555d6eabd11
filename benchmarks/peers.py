"""The other libraries, each given a mixed table in the form that it takes."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import faiss
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import similaripy
from pykdtree.kdtree import KDTree
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors
from sparse_dot_topn import sp_matmul_topn

from benchmarks.measure import Cost, call

Search = Callable[[np.ndarray], object]
Peer = Callable[[np.ndarray, int], Search]
"""From the targets and k to a function that searches for some sources."""


def one_hot(source: pa.Table, target: pa.Table, attributes: Mapping[str, Any], r: float = 2) -> list[np.ndarray]:
    """Both tables as matrices whose Minkowski distance orders pairs as nearkin does. A blank number is NaN."""
    blocks = []
    for name, attribute in attributes.items():
        column = pa.concat_arrays([*source[name].chunks, *target[name].chunks])
        if attribute["type"] == "categorical":
            coded = column.dictionary_encode(null_encoding="encode")
            blocks.append((np.eye(len(coded.dictionary), dtype=np.float32) * 0.5 ** (1 / r))[coded.indices])
            continue
        if attribute["type"] == "ordinal":
            column = pc.index_in(column, pa.array(attribute["levels"]))
        column = column.cast(pa.int32()) if pa.types.is_date(column.type) else column
        numbers = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
        low, high = np.nanmin(numbers[len(source) :]), np.nanmax(numbers[len(source) :])
        blocks.append(((numbers - low) / (high - low)).astype(np.float32)[:, None])
    return np.split(np.hstack(blocks), [len(source)])


def faiss_flat(targets: np.ndarray, k: int, metric: int = faiss.METRIC_L2) -> Search:
    index = faiss.IndexFlat(targets.shape[1], metric)
    index.add(targets)
    return lambda sources: index.search(sources, k)


def faiss_hnsw(targets: np.ndarray, k: int) -> Search:
    index = faiss.IndexHNSWFlat(targets.shape[1], 32)
    index.hnsw.efSearch = 32
    index.add(targets)
    return lambda sources: index.search(sources, k)


def scikit_learn(targets: np.ndarray, k: int, **options: Any) -> Search:
    return NearestNeighbors(n_neighbors=k, n_jobs=-1, **options).fit(targets).kneighbors


def ckdtree(targets: np.ndarray, k: int, r: float = 2) -> Search:
    tree = cKDTree(targets)
    return lambda sources: tree.query(sources, k, p=r, workers=-1)


def pykdtree(targets: np.ndarray, k: int) -> Search:
    tree = KDTree(targets)
    return lambda sources: tree.query(np.ascontiguousarray(sources), k)


def cost_of(peer: Peer, sources: Any, targets: Any, k: int = 10, patience: float = 2) -> Cost:
    """Building and searching. A search that would outlast `patience` seconds is timed on a sample and scaled."""
    built: list[Search] = []
    building = call(lambda: built.append(peer(targets, k)), repeats=2, patience=1).seconds
    total, size = sources.shape[0], min(sources.shape[0], 64)
    while True:
        sample = sources[:: total // size][:size]
        seconds = call(lambda sample=sample: built[-1](sample), repeats=2, patience=patience / 2).seconds
        if size == total or seconds > patience / 2:
            return Cost(building + seconds * total / size, sample=None if size == total else size)
        size = min(total, int(size * min(8, patience / seconds)))


def fastest(
    peers: Mapping[str, Peer], sources: Any, targets: Any, k: int = 10, patience: float = 1
) -> tuple[str, Cost]:
    costs = {name: cost_of(peer, sources, targets, k, patience) for name, peer in peers.items()}
    return min(costs.items(), key=lambda named: named[1].seconds)


def minkowski(r: float = 2) -> dict[str, Peer]:
    """The exact searches that take a dense matrix."""
    metric = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2, np.inf: faiss.METRIC_Linf}.get(r)
    peers: dict[str, Peer] = {"scikit-learn": partial(scikit_learn, p=r), "cKDTree": partial(ckdtree, r=r)}
    peers |= {"pykdtree": pykdtree} if r == 2 else {}
    return peers if metric is None else {"FAISS flat": partial(faiss_flat, metric=metric), **peers}


def sparse_top(targets: Any, k: int) -> Search:
    columns = targets.T.tocsr()
    return lambda sources: sp_matmul_topn(sources, columns, k, sort=True, n_threads=os.cpu_count())


def similaripy_jaccard(targets: Any, k: int) -> Search:
    columns = targets.T.tocsr()
    return lambda sources: similaripy.jaccard(sources, columns, k=k, verbose=False)


def rapidfuzz_edits(targets: np.ndarray, k: int) -> Search:
    def search(sources: np.ndarray) -> None:
        for some in np.array_split(sources, len(sources) * len(targets) // 10**8 + 1):
            distances = process.cdist(some, targets, scorer=Levenshtein.normalized_distance, workers=-1)
            np.argpartition(distances, k, axis=1)

    return search
