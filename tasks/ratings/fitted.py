"""A fitted job as tables, which go to the workers of `recommend` and into the result's schema `internal`.

users, items              a row for each, in the order of their codes
ratings, links, excluded  the entries of a sparse matrix, in the order of its rows
taste.KIND, votes.KIND    the same, for each kind of vote
factors                   a row for each item that has low-rank links
picks.NAME                what `diversity`, `boost` and `at_most` need
settings                  one row
"""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.arrays import whole
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.sparse import Csr, from_table, numbers, pattern, to_table
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ratings import measures
from nearkin.tasks.ratings.choices import NAMED_MEASURE, Choices
from nearkin.tasks.ratings.lists.scorer import ItemScorer
from nearkin.tasks.ratings.lists.top_lists import TopLists
from nearkin.tasks.ratings.models.baseline import Baseline
from nearkin.tasks.ratings.models.liking import RatingScale
from nearkin.tasks.ratings.models.low_rank import LowRank
from nearkin.tasks.ratings.models.predictions import Predictor
from nearkin.tasks.ratings.models.taste import RATED_KINDS, ByKind
from nearkin.tasks.ratings.search.searcher import Searcher, links_of


def vector_column(rows: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(pa.array(rows.ravel()), rows.shape[1])


def settings_table(mean: float, choices: Choices) -> pa.Table:
    return pa.table(
        {name: pa.array([value], pa.float64()) for name, value in ({"mean": mean} | asdict(choices)).items()}
    )


def voting_tables(tastes: ByKind, votes: ByKind, low_rank: LowRank | None) -> Tables:
    tables = {f"taste.{kind}": to_table(tastes[kind], "user", "voter", "weight") for kind in votes}
    tables |= {f"votes.{kind}": to_table(votes[kind], "voter", "item", "weight") for kind in votes}
    if low_rank:
        items = np.flatnonzero(low_rank.targets).astype(np.int32)
        scales = {"as_source": low_rank.sources[items], "as_target": low_rank.targets[items]}
        tables["factors"] = pa.table({"item": items, **scales, "factors": vector_column(low_rank.factors)})
    return tables


class Fitted:
    """The model in such tables. Each part is made from them when it is first used."""

    def __init__(self, job: RatingsJob, tables: Mapping[str, pa.Table], options: Options) -> None:
        self.job, self.tables, self.options = job, tables, options
        self.users, self.items = tables["users"], tables["items"]
        self.shape = len(self.users), len(self.items)
        [self.settings] = tables["settings"].to_pylist()

    def _named(self, prefix: str) -> list[str]:
        return sorted(name.removeprefix(prefix) for name in self.tables if name.startswith(prefix))

    @cached_property
    def choices(self) -> Choices:
        stored = {field.name: self.settings[field.name] for field in fields(Choices) if field.name in self.settings}
        return NAMED_MEASURE if self.job.measure else Choices(**stored)

    @cached_property
    def ratings(self) -> Csr:
        return from_table(self.tables["ratings"], self.shape)

    @cached_property
    def scale(self) -> RatingScale:
        return RatingScale.of(self.ratings.data, self.job.ratings.explicit)

    @cached_property
    def links(self) -> Csr:
        return links_of(self.tables["links"], self.shape[self.job.neighbours_of == "items"])

    @cached_property
    def baseline(self) -> Baseline:
        users, items = (np.pad(_vectors(side["baseline"]), ((0, 1), (0, 0))) for side in (self.users, self.items))
        return Baseline(self.settings["mean"], users, items)

    @cached_property
    def biases(self) -> Baseline:
        return Baseline(self.baseline.mean, self.baseline.users[:, :1], self.baseline.items[:, :1])

    @cached_property
    def vectors(self) -> Csr:
        return measures.vectors(self.job, self.ratings, self.biases)

    @cached_property
    def predictor(self) -> Predictor | None:
        if not (self.job.ratings.explicit and self.ratings.nnz):
            return None
        return Predictor.of(self.ratings, self.baseline, self.links, self.job.neighbours_of)

    def _voters(self, kind: str) -> int:
        return 1 if kind == "popular" else self.shape[kind in RATED_KINDS]

    @cached_property
    def tastes(self) -> ByKind:
        shapes = {kind: (self.shape[0], self._voters(kind)) for kind in self._named("taste.")}
        return {kind: from_table(self.tables[f"taste.{kind}"], shape) for kind, shape in shapes.items()}

    @cached_property
    def scorer(self) -> ItemScorer:
        shapes = {kind: (self._voters(kind), self.shape[1]) for kind in self._named("votes.")}
        votes = {kind: from_table(self.tables[f"votes.{kind}"], shape) for kind, shape in shapes.items()}
        if "factors" not in self.tables:
            return ItemScorer(votes)
        stored = self.tables["factors"]
        rows, (sources, targets) = np.zeros(self.shape[1], np.int32), np.zeros((2, self.shape[1]), np.float32)
        items = numbers(stored["item"])
        rows[items] = np.arange(len(items))
        sources[items], targets[items] = numbers(stored["as_source"]), numbers(stored["as_target"])
        return ItemScorer(votes, LowRank(_vectors(stored["factors"]), rows, sources, targets))

    @cached_property
    def popular_lists(self) -> TopLists:
        # A result of format 1 has only the counts.
        popularity = self.items["popularity" if "popularity" in self.items.column_names else "ratings"]
        basis = "trending" if self.choices.half_life else "popular"
        lists = TopLists(None, numbers(popularity), numbers(self.items["allowed"]), basis)
        if not self.job.has_picks:
            return lists
        from nearkin.tasks.ratings.lists.picks import ListPicker

        tables = {name: self.tables[f"picks.{name}"] for name in self._named("picks.")}
        return replace(lists, pick=ListPicker(self.job, tables, self.ratings, self.options), pool_for=self.job.pool_for)

    def lists_for_many(self) -> TopLists:
        """On all threads, and with the compiled kernel if there are enough users."""
        scorer = replace(
            self.scorer, largest=Searcher(self.options).expect(self.shape[0]).largest, threads=self.options.threads
        )
        return replace(self.popular_lists, scorer=scorer)

    @cached_property
    def barred(self) -> Csr:
        """For each user, the items never to list."""
        rated = self.scale.barred(self.ratings, self.job.recommend_seen)
        return pattern(rated) + from_table(self.tables["excluded"], self.shape) if "excluded" in self.tables else rated


def _vectors(column: pa.ChunkedArray) -> np.ndarray:
    values = whole(column)
    return numbers(values.flatten()).reshape(len(values), values.type.list_size)
