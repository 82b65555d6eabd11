"""Scores pairs that no search chose, with the macros that rank."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import row_bytes, to_numpy
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Tables
from nearkin.tasks.neighbours.attribute import Attribute
from nearkin.tasks.neighbours.scoring import Scorer, batch_cuts, numbered, paired, with_blanks


class Pairs:
    """`sources` and `targets` hold the attributes' features. A pair that `required` or `within` drops is all NaN."""

    def __init__(
        self,
        job: NeighboursJob,
        attributes: Sequence[Attribute],
        sources: pa.Table,
        targets: pa.Table,
        options: Options,
    ) -> None:
        self.sources = sources.select([attribute.s for attribute in attributes]).combine_chunks()
        self.targets = targets.select([attribute.t for attribute in attributes]).combine_chunks()
        self.weighted = sum(attribute.weight > 0 for attribute in attributes)
        self.scorer = Scorer(attributes, options)
        self.source_bytes, self.target_bytes = row_bytes(self.sources), row_bytes(self.targets)
        blanks = with_blanks(self.sources, self.targets)
        self.total_query, self.apart_query = (
            sql.render("neighbours/pairs", job=job, attributes=attributes, blanks=blanks, apart=apart)
            for apart in (False, True)
        )

    def totals(self, sources: np.ndarray, targets: np.ndarray, threads: int = 1) -> np.ndarray:
        """The distance between each of these source rows and the target row beside it. NaN where nothing counts."""
        return self._score(self.total_query, 1, sources, targets, threads)[0]

    def apart(self, sources: np.ndarray, targets: np.ndarray, threads: int = 1) -> np.ndarray:
        """For each attribute that has a weight, its distance in each pair. NaN where it is left out."""
        return self._score(self.apart_query, self.weighted, sources, targets, threads)

    def _score(self, query: str, width: int, sources: np.ndarray, targets: np.ndarray, threads: int) -> np.ndarray:
        def tables(start: int, stop: int) -> Tables:
            pairs = paired(self.sources, sources[start:stop], self.targets, targets[start:stop])
            return {"pairs": numbered(pairs, "pair", start)}

        distances = np.full((width, len(sources)), np.nan)
        if len(sources):
            sizes = self.source_bytes[sources] + self.target_bytes[targets]
            cuts = batch_cuts(sizes, self.scorer.batch_bytes / 8, threads)
            scored = self.scorer.fetch_batches(query, cuts, tables, threads)
            pair, *found = (to_numpy(column, np.nan) for column in scored.columns)
            distances[:, pair] = found
        return distances
