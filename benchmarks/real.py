"""Real texts, names, tags and embeddings, as Python calls."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import scipy.sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from benchmarks import peers, tables
from benchmarks.jobs import Contest
from benchmarks.measure import DATA, Row, command, first_run
from benchmarks.real_embeddings import KEPT, debian_embeddings

_TOKENS: dict[str, dict[str, Any]] = {"words": {}, "characters": {"analyzer": "char_wb", "ngram_range": (3, 3)}}
_CALL = """
import sys, nearkin, numpy, pyarrow
vectors = pyarrow.FixedSizeListArray.from_arrays(numpy.load(sys.argv[1]).ravel(), 384)[: int(sys.argv[2])]
nearkin.neighbours(pyarrow.table({"vector": vectors}), id=None, attributes={"vector": "vector"}, engine="index")
"""


def _texts(source: pa.Table, target: pa.Table | None, *parts: tuple[str, list[str]]) -> Contest:
    """An attribute for each kind of tokens and its columns. The peer lays their vectors end to end."""

    def strings(table: pa.Table, columns: list[str]) -> list[str]:
        return [" ".join(filter(None, row)) for row in zip(*(table[name].to_pylist() for name in columns), strict=True)]

    def matrices(source: pa.Table, target: pa.Table) -> list[Any]:
        sides = []
        for tokens, columns in parts:
            vectoriser = TfidfVectorizer(dtype=np.float32, **_TOKENS[tokens])
            fitted = vectoriser.fit_transform(strings(target, columns))
            sides.append([fitted if source is target else vectoriser.transform(strings(source, columns)), fitted])
        return [scipy.sparse.hstack(side, "csr") for side in zip(*sides, strict=True)]

    attributes = {
        f"text{place}": {"type": "text", "tokens": tokens, "source": columns, "target": columns}
        for place, (tokens, columns) in enumerate(parts)
    }
    keys = {"attributes": attributes, "metric": "manhattan"}
    return Contest(source, target, keys, matrices, {"TfidfVectorizer + sparse_dot_topn": peers.sparse_top})


def _tag_matrices(table: pa.Table, _: pa.Table) -> list[Any]:
    lists = table["depends"].to_pylist()
    return [CountVectorizer(analyzer=list, binary=True, dtype=np.float32).fit_transform(lists)] * 2


def _names(table: pa.Table, _: pa.Table) -> list[np.ndarray]:
    return [np.array(table["package"].to_pylist(), object)] * 2


def _embeddings(folder: Path) -> Iterator[Row]:
    vectors = debian_embeddings()
    table = tables.with_ids(vector=pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]))
    flat = {"FAISS flat": lambda targets, k: peers.faiss_flat(targets, k, faiss.METRIC_INNER_PRODUCT)}
    contest = Contest(table, None, {"attributes": {"vector": {"type": "vector"}}}, lambda *_: [vectors] * 2, flat)
    row = contest.hnsw_row("Debian's descriptions as embeddings of 384 numbers")
    yield row
    whole, idle = (
        first_run(
            replace(contest, source=table[:count]).file(folder / str(count)), "--direct", "--engine", "index", repeats=1
        )
        for count in (len(table), 100)
    )
    called, idle_call = (command(sys.executable, "-c", _CALL, KEPT, count, repeats=1) for count in (len(table), 100))
    assert whole.peak and idle.peak and called.peak and idle_call.peak
    direct, python = (whole.peak - idle.peak) / vectors.nbytes, (called.peak - idle_call.peak) / vectors.nbytes
    note = f"beyond its peak on 100 rows, a call holds {python:.1f}× their size, and `--direct` {direct:.1f}×"
    yield Row(row.work, row.ours, *contest.peer(patience=3), note=note)


def rows(folder: Path) -> Iterator[Row]:
    if not DATA.is_dir():
        return
    debian, described = tables.debian(), ["description"]
    yield _texts(debian, None, ("words", described)).row("Debian's 63,631 descriptions, by words", patience=8)
    yield _texts(debian, None, ("words", ["package"])).row("Debian's names, by words")
    yield _texts(debian, None, ("characters", described)).row("Debian's descriptions, by characters", patience=4)
    parts = [("characters", columns) for columns in (["package"], described, ["package", "description", "section"])]
    yield _texts(debian, None, *parts, ("words", described)).row("Debian's packages, by four texts", patience=4)

    films = tables.with_ids(title=pyarrow.csv.read_csv(DATA / "movietweetings_100k_movies.csv")["title"])
    for tokens in _TOKENS:
        yield _texts(films, None, (tokens, ["title"])).row(f"MovieTweetings' 10,506 titles, by {tokens}")
    papers = (pyarrow.csv.read_csv(DATA / "matching" / "dblp_acm" / f"{side}.csv") for side in "ab")
    yield _texts(*papers, ("characters", ["title"])).row("DBLP's 2,616 titles among ACM's 2,294, by characters")

    keys = {"attributes": {"package": {"type": "spelling"}}}
    yield Contest(debian, None, keys, _names, {"RapidFuzz": peers.rapidfuzz_edits}).row(
        "Debian's names, by spelling", 3
    )
    keys = {"attributes": {"depends": {"type": "tags"}}}
    dependent = debian.filter(pc.greater(pc.list_value_length(debian["depends"]), 0))  # empty rows crash similaripy
    tagged = Contest(dependent, None, keys, _tag_matrices, {"similaripy": peers.similaripy_jaccard})
    yield tagged.row("Debian's dependencies, as tags", patience=3)
    yield from _embeddings(folder)
