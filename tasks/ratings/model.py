"""All that a job learns from its ratings. A run fits it on all of them, and `evaluate` on the training part."""

from functools import cached_property

from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.sparse import Csr
from nearkin.tasks.ratings.models import blend
from nearkin.tasks.ratings.models.baseline import Baseline, add_factors, fit_biases
from nearkin.tasks.ratings.models.evidence import Evidence, liking, of_neighbours, of_regression, of_walk, walk_links
from nearkin.tasks.ratings.models.predictions import Predictor
from nearkin.tasks.ratings.neighbours import finder
from nearkin.tasks.ratings.search import measures
from nearkin.tasks.ratings.search.searcher import Searcher, all_links
from nearkin.tasks.ratings.tuning import choose


class Model:
    def __init__(self, job: RatingsJob, ratings: Csr, alike: blend.Alike, searcher: Searcher) -> None:
        self.job, self.ratings, self.alike, self.searcher = job, ratings, alike, searcher
        self.choices = choose(job, ratings, searcher)
        self.close = None if alike.items is None else blend.closeness(alike.items, (ratings.shape[1],) * 2)
        shrinkages = self.choices.user_shrinkage, self.choices.item_shrinkage
        self.biases = fit_biases(ratings, *shrinkages)
        if self.close is not None:
            self.biases = fit_biases(ratings, *shrinkages, blend.expected_biases(self.close, self.biases, ratings))

    @property
    def predicts(self) -> bool:
        return self.job.ratings.explicit and self.ratings.nnz > 0

    @cached_property
    def baseline(self) -> Baseline:
        penalty = self.choices.factor_penalty
        return add_factors(self.biases, self.ratings, penalty) if penalty else self.biases

    def vectors(self) -> Csr:
        return measures.vectors(self.job, self.ratings, self.biases)

    def links(self) -> Csr:
        """The weight of each listed neighbour. A run has these from its partitions instead."""
        vectors = self.vectors()
        return all_links(finder(self.job, self.searcher, vectors, self.alike.items), vectors.shape[0], self.job.k)

    def predictor(self, links: Csr) -> Predictor:
        return Predictor(self.searcher, self.ratings, self.baseline, links, self.job.neighbours_of)

    def evidence(self, links: Csr) -> list[Evidence]:
        liked = liking(self.ratings)
        if self.job.measure:
            found = [of_neighbours(liked, links, self.job.neighbours_of)]
        else:
            method = of_regression if self.choices.regression_penalty else of_walk
            found = [method(liked, walk_links(self.searcher, liked, self.choices), self.choices)]
        worth = blend.worth_of_a_rating(found[0], liked)
        if self.close is not None:
            found.append(blend.of_content(self.close, liked, worth))
        if self.alike.profiles is not None:
            found.append(blend.of_profiles(blend.closeness(self.alike.profiles, self.ratings.shape), worth))
        return found
