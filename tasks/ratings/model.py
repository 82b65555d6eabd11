"""All that a job learns from its ratings. A run fits it on all of them, and `evaluate` on the training part."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import eye_array

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.sparse import Csr, as_float32, column_counts
from nearkin.tasks.ratings import measures
from nearkin.tasks.ratings.data.content import links_for
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.lists.votes import VoteFitter, repeat_votes
from nearkin.tasks.ratings.models import content, recency
from nearkin.tasks.ratings.models.baseline import Baseline, fit_biases
from nearkin.tasks.ratings.models.factors import add_factors
from nearkin.tasks.ratings.models.liking import RatingScale
from nearkin.tasks.ratings.models.low_rank import LowRank
from nearkin.tasks.ratings.models.taste import ByKind, tastes_of, worth_of_a_rating
from nearkin.tasks.ratings.neighbours import finder
from nearkin.tasks.ratings.search.searcher import Searcher, all_links
from nearkin.tasks.ratings.tuning import choose


class Voting(NamedTuple):
    """What all users' scores come from."""

    tastes: ByKind
    votes: ByKind
    low_rank: LowRank | None


class Model:
    def __init__(self, job: RatingsJob, matrix: Matrix, alike: content.Alike, searcher: Searcher) -> None:
        self.job, self.matrix, self.ratings, self.alike, self.searcher = job, matrix, matrix.ratings, alike, searcher
        self.choices = choose(job, matrix, searcher)
        links = links_for(len(matrix.items))
        self.close = None if alike.items is None else content.closeness(alike.items, links)
        shrinkages = self.choices.user_shrinkage, self.choices.item_shrinkage
        self.biases = fit_biases(self.ratings, *shrinkages)
        if self.close is not None:
            prior = content.expected_biases(self.close, self.biases, self.ratings)
            self.biases = fit_biases(self.ratings, *shrinkages, prior)

    @property
    def predicts(self) -> bool:
        return self.job.ratings.explicit and self.ratings.nnz > 0

    @cached_property
    def scale(self) -> RatingScale:
        return RatingScale.of(self.ratings.data, self.job.ratings.explicit)

    @cached_property
    def baseline(self) -> Baseline:
        penalty = self.choices.factor_penalty
        return add_factors(self.biases, self.ratings, penalty) if penalty else self.biases

    @cached_property
    def popularity(self) -> np.ndarray:
        """What orders the items that fill a short list: their recent popularity, where that counts."""
        if not self.choices.half_life:
            return column_counts(self.ratings).astype(float)
        return recency.recent_popularity(self.ratings, recency.ages(self.matrix.last_times), self.choices.half_life)

    def vectors(self) -> Csr:
        return measures.vectors(self.job, self.ratings, self.biases)

    def links(self) -> Csr:
        """The weight of each neighbour. A run has these from its partitions instead."""
        vectors = self.vectors()
        if not self.job.uses_neighbours:
            return Csr((vectors.shape[0],) * 2)
        return all_links(finder(self.job, self.searcher, vectors, self.alike.items), vectors.shape[0], self.job.k)

    def voting(self, links: Csr) -> Voting:
        job, ratings, choices = self.job, self.ratings, self.choices
        liked = as_float32(ratings, self.scale.liking(ratings.data))
        tastes: ByKind = {}
        low_rank = None
        if not job.measure:
            with VoteFitter(self.matrix, self.scale, self.searcher, job.recommend_seen) as fitter:
                votes, low_rank = fitter(choices)
        elif job.neighbours_of == "items":
            votes = {"item": as_float32(links, links.data)}
        else:
            tastes["user"], votes = as_float32(links, links.data), {"user": self.scale.without_dislikes(ratings, liked)}

        in_order = choices.recency_power or choices.sequence_weight
        later = recency.later_counts(ratings, self.matrix.last_times) if in_order else None
        kinds = [*votes, *["repeat"] * job.recommend_seen, *["content"] * (self.close is not None)]
        tastes |= tastes_of(ratings, later, kinds, self.scale, column_counts(ratings), choices)
        first = next(iter(votes))
        worth = worth_of_a_rating(tastes[first].sum(axis=0), votes[first], liked.data.sum())
        if job.recommend_seen and job.measure:
            votes["repeat"] = repeat_votes(ratings.shape[1], worth)
        if self.close is not None:
            votes["content"] = content.content_votes(self.close, column_counts(ratings), worth)
        if self.alike.profiles is not None:
            tastes["profile"] = eye_array(ratings.shape[0], dtype=np.float32, format="csr")
            votes["profile"] = content.profile_votes(content.closeness(self.alike.profiles), worth)
        return Voting(tastes, dict(sorted(votes.items())), low_rank)
