"""What speaks for an item in a user's top list. A score is Σ over voters of the user's taste for it × its vote."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from nearkin.tasks.common.sparse import (
    Csr,
    column_counts,
    filter_entries,
    lengths,
    row_codes,
    shares,
    transposed,
    with_data,
)
from nearkin.tasks.ratings.choices import Choices
from nearkin.tasks.ratings.search.comparison import among
from nearkin.tasks.ratings.search.searcher import Searcher, all_links

WALK_LINKS = 100
# A user's ratings cost the walk their number squared, and one who rated everything says little.
WALK_RATINGS = 2_000
# The regression inverts a matrix with a row and a column for each item, so it takes only the most popular.
REGRESSION_ITEMS = 2_000
REGRESSION_LINKS = 200


class Evidence(NamedTuple):
    kind: str
    """Who votes. `item` and `content`: an item that the user rated. `user`: a neighbour. `profile`: the user."""
    taste: Csr
    """Users × voters."""
    votes: Csr
    """Voters × items."""


def liking(ratings: Csr) -> Csr:
    """Each rating's place among all ratings, above 0 and up to 1, so that any scale and any counts will do."""
    levels, counts = np.unique(ratings.data, return_counts=True)
    places = np.cumsum(counts) - counts / 2
    return with_data(ratings, (places / places.max(initial=0.5))[np.searchsorted(levels, ratings.data)])


def single(rows: Csr, values: np.ndarray) -> Csr:
    return with_data(rows, values.astype(np.float32))


def of_neighbours(liked: Csr, links: Csr, neighbours_of: str) -> Evidence:
    """With a named measure, the listed neighbours vote."""
    return Evidence("user", links, liked) if neighbours_of == "users" else Evidence("item", liked, links)


def walk_links(searcher: Searcher, liked: Csr, choices: Choices) -> Csr:
    """RP3β: from an item to its users and on to their other items, damped by activity and popularity."""
    activity = lengths(liked).repeat(lengths(liked))
    steps = single(liked, liked.data**choices.liking_power * activity ** (-choices.activity_power / 2))
    if activity.max(initial=0) > WALK_RATINGS:
        steps = filter_entries(steps, np.random.default_rng(0).random(liked.nnz) * activity < WALK_RATINGS)
    popularity = np.maximum(column_counts(liked), 1.0)
    walk = replace(
        among(transposed(steps), WALK_LINKS),
        source_norms=np.ones(len(popularity)),
        target_norms=popularity ** (2 * choices.target_power),
    )
    links = all_links(searcher.nearest(walk), len(popularity), WALK_LINKS)
    return single(links, links.data)


def of_walk(liked: Csr, links: Csr, choices: Choices) -> Evidence:
    rarity = np.maximum(column_counts(liked), 1.0) ** -choices.source_power
    return Evidence("item", single(liked, liked.data**choices.liking_power * rarity[liked.indices]), links)


def of_regression(liked: Csr, links: Csr, choices: Choices) -> Evidence:
    """EASE: each item is regressed on all the others. The items that it has no room for keep the walk's links."""
    from scipy.linalg import inv

    taste = single(liked, liked.data**choices.liking_power)
    counts = column_counts(liked)
    items = np.sort(np.argsort(-counts, kind="stable")[: min(REGRESSION_ITEMS, np.count_nonzero(counts))])
    columns = taste[:, items].astype(float)
    gram = (columns.T @ columns).toarray()
    gram[np.diag_indices_from(gram)] += (choices.regression_penalty or 0) * gram.diagonal().mean()
    # The last digits of an inverse depend on the number of threads, and a result must not.
    with threadpool_limits(1, "blas"):
        weights = inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
    weights /= -weights.diagonal().copy()
    np.fill_diagonal(weights, 0)
    largest = np.argpartition(-abs(weights), min(REGRESSION_LINKS, len(items) - 1))[:, :REGRESSION_LINKS]
    entries = items.repeat(largest.shape[1]), items[largest].ravel()
    votes = Csr((np.take_along_axis(weights, largest, 1).ravel(), entries), shape=(len(counts),) * 2, dtype=np.float32)
    rare = filter_entries(links, ~np.isin(row_codes(links), items))
    # Each of those hands out as much as the regression's least popular items do.
    mass = np.maximum(weights[counts[items] == counts[items].min()], 0).sum(axis=1).mean()
    return Evidence("item", taste, votes + single(rare, mass * shares(rare)))
