"""A user's taste for each voter. An item's score is Σ over the voters of the taste × the voter's vote for the item.

Votes are of several kinds, each with its own voters:

    item, sequence, content, repeat   an item that the user rated, unless the user disliked it
    user                              a neighbour of the user
    profile                           the user
    popular                           one voter for everyone, who votes for the popular items
"""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from nearkin.tasks.common.sparse import Csr, as_float32, row_sums, with_data
from nearkin.tasks.ratings.choices import Choices
from nearkin.tasks.ratings.models.liking import RatingScale
from nearkin.tasks.ratings.models.recency import recency

ByKind = dict[str, Csr]
"""For each kind of vote: its tastes, users × voters, or its votes, voters × items."""
RATED_KINDS = ("item", "sequence", "content", "repeat")


def rarity(popularity: np.ndarray, choices: Choices) -> np.ndarray:
    return np.maximum(popularity, 1.0) ** -choices.rarity_power


def tastes_of(
    ratings: Csr,
    later: np.ndarray | None,
    kinds: Collection[str],
    scale: RatingScale,
    popularity: np.ndarray,
    choices: Choices,
) -> ByKind:
    """Of the kinds that follow from users' ratings alone. `later` counts the user's ratings after each."""
    liking = scale.liking(ratings.data)
    tastes = {}
    for kind in (kind for kind in RATED_KINDS if kind in kinds):
        weights = liking if kind == "content" else liking**choices.liking_power
        if kind == "item":
            weights = weights * rarity(popularity[ratings.indices], choices)
        power = choices.sequence_recency_power if kind == "sequence" else choices.recency_power
        if later is not None and power:
            weights = weights * recency(ratings, later, power)
        tastes[kind] = scale.without_dislikes(ratings, as_float32(ratings, weights))
    if "popular" in kinds:
        tastes["popular"] = _ones(ratings.shape[0])
    return tastes


@lru_cache(1)
def _ones(users: int) -> Csr:
    return Csr(np.ones((users, 1), np.float32))


def positive_sums(votes: Csr) -> np.ndarray:
    """What each voter hands out."""
    return row_sums(with_data(votes, np.maximum(votes.data, 0)))


def worth_of_a_rating(total_tastes: np.ndarray, votes: Csr, total_liking: float) -> float:
    """The score that one top rating hands out, on average. It puts other kinds of vote on the same scale."""
    total = (total_tastes * positive_sums(votes)).sum()
    return float(total / total_liking) if total else 1.0
