"""Bounds that are worked out ahead of the search, for a batch of sources and every target.

A loop that does nothing else is several times as quick for a leaf as the search is. It fills a row of 16-bit numbers
for each source, one for each place in the tree: the greater, the nearer. A node's lane has the greatest below it.
"""

from typing import Protocol

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index.lanes import Lanes, greatest, load, store, where
from nearkin.tasks.neighbours.index.layout import LANES, Shape


class Ahead(Protocol):
    def fill(self, batch: np.ndarray, rows: np.ndarray, stop: np.ndarray) -> None:
        """`rows` has a multiple of TILE rows, and at least one for each source of the batch."""


@inlined
def keep(shape: Shape, row: np.ndarray, leaf: int, nearness: Lanes) -> None:
    nearness = where((1 << shape.sizes[leaf]) - 1, nearness, 0)
    store(row, leaf * LANES, nearness)
    row[shape.above[leaf]] = greatest(nearness)


@inlined
def fill_nodes(shape: Shape, row: np.ndarray) -> None:
    for node in range(shape.nodes - 1, 0, -1):
        row[shape.above[node]] = greatest(load(row, node * LANES))
