"""Some of a job's rows, to try weights on."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import from_lists, starts_of, to_lists, to_numpy, whole
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attribute import attributes_of
from nearkin.tasks.neighbours.pairs import Pairs
from nearkin.tasks.neighbours.ranker import NeighboursRanker
from nearkin.tasks.tune.truth import Matches, Truth, ranks

Changes = Mapping[str, Mapping[str, Any]]
"""New values for some options of some attributes, by the attributes' names."""


@dataclass(frozen=True)
class Trial:
    sources: pa.Table
    """The sources' features, in the form of a partition."""
    prepared: Tables
    options: Options

    @property
    def targets(self) -> pa.Table:
        return self.prepared["target"]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.sources), len(self.targets)

    def of_sources(self, rows: np.ndarray) -> Self:
        return replace(self, sources=self.sources.take(pa.array(rows)))

    def of_targets(self, kept: np.ndarray) -> Self:
        """The trial as if the target had only these rows. Ranges and other scales stay those of the whole table."""
        renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        sources = self.sources
        if "own_row" in sources.column_names:
            sources = _with(sources, "own_row", pa.array(renumbered[to_numpy(sources["own_row"])]))
        prepared = self.prepared | {"target": self.targets.filter(pa.array(kept))}
        owners, excluded = self.excluded()
        among = kept[excluded]
        return replace(self, sources=sources, prepared=prepared).excluding(owners[among], renumbered[excluded[among]])

    def excluded(self) -> tuple[np.ndarray, np.ndarray]:
        """The sources and targets of the pairs that `exclude` names."""
        if "excluded" not in self.sources.column_names:
            return np.zeros(0, np.int32), np.zeros(0, np.int32)
        starts, targets = from_lists(whole(self.sources["excluded"]))
        return np.repeat(np.arange(len(self.sources)), np.diff(starts)), to_numpy(targets)

    def excluding(self, sources: np.ndarray, targets: np.ndarray) -> Self:
        if "excluded" not in self.sources.column_names:
            return self
        lists = to_lists(starts_of(np.bincount(sources, minlength=len(self.sources))), pa.array(targets))
        return replace(self, sources=_with(self.sources, "excluded", lists))

    def allowing(self, truth: Truth) -> Self:
        """The trial with the known matches not excluded. A job may well exclude them, as it does past purchases."""
        if not isinstance(truth, Matches):
            return self
        sources, targets = self.excluded()
        others = ~truth.outcomes(sources, targets)
        return self.excluding(sources[others], targets[others])

    def barred(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each of these pairs is excluded, or is a row with itself."""
        width = np.int64(len(self.targets))
        owners, excluded = self.excluded()
        barred = np.isin(sources * width + targets, owners * width + excluded)
        if "own_row" in self.sources.column_names:
            barred |= to_numpy(self.sources["own_row"])[sources] == targets
        return barred

    def rows(self, job: NeighboursJob) -> Tables:
        """`neighbours` and, if the job has them, `picks`, with rows in place of ids."""
        ranker = NeighboursRanker(job, self.prepared, self.options)
        size = max(1, min(self.options.memory // 6, 2**29) // (100 * job.pool_size))
        parts: dict[str, list[pa.Table]] = defaultdict(list)
        for start in range(0, len(self.sources), size):
            for name, rows in ranker.lists(self.sources.slice(start, size), job.k).items():
                parts[name].append(_with(rows, "source_row", pa.array(to_numpy(rows["source_row"]) + start)))
        return {name: pa.concat_tables(tables) for name, tables in parts.items()}

    def apart(self, job: NeighboursJob, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """For each attribute that has a weight, its distance in each of these pairs. NaN where it is left out."""
        pairs = Pairs(job, attributes_of(job, self.prepared), self.sources, self.targets, self.options)
        return pairs.apart(sources, targets, self.options.threads)

    def nearest(self, job: NeighboursJob) -> Csr:
        return ranks(self.rows(job)["neighbours"], self.shape)

    def score(self, job: NeighboursJob, truth: Truth) -> tuple[str, np.ndarray]:
        """The name of the score to improve, and its value for each judged source."""
        return next(iter(truth.scores(self.rows(job)["neighbours"], job.k).items()))


def changed(job: NeighboursJob, changes: Changes) -> NeighboursJob:
    specs = {name: spec.model_copy(update=changes.get(name)) for name, spec in job.attributes.items()}
    return job.model_copy(update={"attributes": specs})


def without_picks(job: NeighboursJob) -> NeighboursJob:
    """The job's plain nearest neighbours. New weights move every distance, so `max_distance` goes too."""
    off: dict[str, object] = dict.fromkeys(["max_distance", "diversity", "pool", "capacity"])
    return job.model_copy(update=off | {"boost": {}, "at_most": {}})


def _with(table: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
