"""Looks up a source's stored list, with its targets' labels and the attributes that make each distance."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.rounding import DECIMALS
from nearkin.tasks.results.features import StoredFeatures
from nearkin.tasks.results.lookup import RowLookup, fits_in_memory
from nearkin.tasks.results.once import once
from nearkin.tasks.results.shares import ListScorer, shares
from nearkin.tasks.results.texts import texts_query

REASONS = pa.list_(pa.struct({"attribute": pa.string(), "target_value": pa.string(), "share": pa.float64()}))


class NeighbourLists:
    """The first lookups read only their own rows. Later ones read the tables into memory, if those fit."""

    def __init__(self, features: StoredFeatures) -> None:
        self.features, self.job, self._attributes = features, features.job, features.weighted
        lookup = partial(RowLookup, features.db, may_hold=fits_in_memory(features.db, features.options))
        values = [attribute.shown("target") for attribute in self._attributes]
        self.sources = lookup(self._with_features("source", [], [a.s for a in self._attributes]))
        self._targets = lookup(self._with_features("target", values, [a.t for a in self._attributes]))
        self._lists = {name: lookup(f"from result.{name}", ["source_id", "rank"]) for name in ("neighbours", "picks")}

    def _with_features(self, side: str, values: Sequence[str], features: Sequence[str]) -> str:
        texts = texts_query(self.job, side, values)
        return sql.render("results/with_features", side=side, texts=texts, features=features)

    def listed(self, source: pa.Table, table: str, reasons: bool) -> pa.Table:
        """The `neighbours` or `picks` of a row of `sources`, with each target's `label` and perhaps `differs_in`."""
        rows = self._lists[table].with_id(source["id"][0].as_py())
        targets = self._targets.for_each(rows["target_id"])
        rows = rows.add_column(2, "label", targets["label"])
        if not reasons:
            return rows
        apart = self._scorer.apart(source, targets)
        parts = shares(self.job, self._attributes, apart, to_numpy(rows["distance"]))
        return rows.append_column("differs_in", self._reasons(parts, targets))

    @once
    def _scorer(self) -> ListScorer:
        return ListScorer(self.features)

    def _reasons(self, parts: np.ndarray, targets: pa.Table) -> pa.Array:
        """For each target, the attributes that have a share of its distance, the largest first."""
        reasons: list[list[tuple[str, str | None, float]]] = [[] for _ in range(len(targets))]
        for place, (attribute, own) in enumerate(zip(self._attributes, parts.tolist(), strict=True)):
            for reason, share, value in zip(reasons, own, targets[f"text{place}"].to_pylist(), strict=True):
                if share > 0:
                    reason.append((attribute.name, value, round(share, DECIMALS)))
        return pa.array([sorted(reason, key=lambda part: (-part[2], part[0])) for reason in reasons], REASONS)
