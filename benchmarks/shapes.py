"""Generated tables of shapes on which a tree prunes little or has little to do, as Python calls."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks import peers, tables
from benchmarks.catalogue import CATEGORIES, attributes_of
from benchmarks.jobs import Contest, generated
from benchmarks.measure import Row


def _with_nan(source: pa.Table, target: pa.Table) -> list[np.ndarray]:
    columns = []
    for name, attribute in attributes_of(source).items():
        both = peers.one_hot(source, target, {name: attribute})
        blanks = (np.array(table[name].is_null())[:, None] for table in (source, target))
        columns.append([np.where(blank, np.nan, block) for blank, block in zip(blanks, both, strict=True)])
    return [np.hstack(side) for side in zip(*columns, strict=True)]


def _blanks() -> Contest:
    full = generated(100_000, 100_000, {"missing": "skip"})
    source, target = (tables.with_blanks(table, seed) for seed, table in enumerate([full.source, full.target]))
    rivals = {"scikit-learn": partial(peers.scikit_learn, metric="nan_euclidean")}
    return Contest(source, target, full.keys, _with_nan, rivals)


def rows(folder: Path) -> Iterator[Row]:
    wide = generated(100_000, 100_000, numbers=38, categories=CATEGORIES * 6)
    yield replace(wide, rivals={"FAISS flat": peers.faiss_flat}).row("38 numeric and 42 categorical columns, 100,000²")
    yield generated(100_000, 100_000, numbers=80, categories=()).row("80 numeric columns, 100,000²")
    noise = generated(5_000, 100_000, numbers=80, categories=(), uniform=True)
    yield noise.row("80 columns of uniform noise, 5,000 × 100,000")
    yield _blanks().row("30% blanks, `missing: skip`, 100,000²")
    yield generated(20_000, 100_000, {"k": 1000}).row("k = 1,000, 20,000 × 100,000")
    yield generated(10, 1_000_000).row("10 × 1M")
    yield generated(1_000_000, 10).row("1M × 10")
