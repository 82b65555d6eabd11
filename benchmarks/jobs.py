"""A neighbours job beside the other libraries that can do it, all starting from the same Arrow tables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

import nearkin
from benchmarks import peers
from benchmarks.catalogue import attributes_of, catalogue, write_job
from benchmarks.measure import Cost, Row, call

Matrices = Callable[[pa.Table, pa.Table], list[Any]]


@dataclass(frozen=True)
class Contest:
    source: pa.Table
    target: pa.Table | None
    keys: dict[str, Any]
    """The job's other keys."""
    to_matrices: Matrices | None = None
    """The two tables as the peers take them. Default: scaled numbers and one-hot categories."""
    rivals: dict[str, peers.Peer] | None = None
    """Default: the exact searches for the job's metric."""

    @property
    def power(self) -> float:
        return {"manhattan": 1, "supremum": np.inf}.get(metric := self.keys.get("metric", 2), metric)

    @property
    def k(self) -> int:
        """For a peer, which lists a row as its own neighbour."""
        return self.keys.get("k", 10) + (self.target is None)

    def python(self) -> Cost:
        """In a process that has loaded the search."""
        some = (None if table is None else table[:300] for table in (self.source, self.target))
        nearkin.neighbours(*some, **self.keys, engine="index")
        return call(lambda: nearkin.neighbours(self.source, self.target, **self.keys), patience=4)

    def file(self, folder: Path) -> Path:
        return write_job(folder, self.source, self.target, **self.keys)

    def matrices(self) -> list[Any]:
        target = self.source if self.target is None else self.target
        if self.to_matrices:
            return self.to_matrices(self.source, target)
        return peers.one_hot(self.source, target, self.keys["attributes"], self.power)

    def peer(self, patience: float = 1) -> tuple[str, Cost]:
        """The fastest one, with the time to make its matrices."""
        made: list[Any] = []
        making = call(lambda: made.append(self.matrices()), repeats=2, patience=1).seconds
        name, cost = peers.fastest(self.rivals or peers.minkowski(self.power), *made[0], k=self.k, patience=patience)
        return name, replace(cost, seconds=making + cost.seconds)

    def row(self, work: str, patience: float = 1) -> Row:
        return Row(work, self.python(), *self.peer(patience))

    def hnsw_row(self, work: str) -> Row:
        """Beside FAISS's approximate search, with the share of the true neighbours that it finds."""
        sources, targets = self.matrices()
        built: list[peers.Search] = []
        building = call(lambda: built.append(peers.faiss_hnsw(targets, self.k)), repeats=1).seconds
        theirs = Cost(building + call(lambda: built[0](sources), repeats=2, patience=1).seconds)
        sample = sources[:: len(sources) // 1000 + 1]
        found, true = (search(sample)[0] for search in (built[0], peers.faiss_flat(targets, self.k)))
        recall = np.mean(found <= true[:, -1:] + 1e-5)  # by distance, so that any of several tied rows will do
        return Row(work, self.python(), "FAISS HNSW", theirs, note=f"HNSW finds {recall:.0%} of the neighbours")


def generated(sources: int, targets: int, keys: dict[str, Any] | None = None, **shape: Any) -> Contest:
    """Two catalogues."""
    source, target = catalogue(sources, 1, **shape), catalogue(targets, 2, **shape)
    return Contest(source, target, {"attributes": attributes_of(source), **(keys or {})})
