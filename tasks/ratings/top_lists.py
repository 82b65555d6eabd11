"""Each user's best-scored items among those not yet rated, filled up with popular ones."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from scipy.sparse import hstack, vstack

from nearkin.tasks.common.sparse import Csr, filter_entries, lengths, numbers, row_codes, table
from nearkin.tasks.ratings.models.evidence import Evidence
from nearkin.tasks.ratings.search.comparison import Comparison
from nearkin.tasks.ratings.search.searcher import Searcher, in_batches


def popular_items(popularity: np.ndarray) -> pa.Table:
    """(place, item, score), the most popular first."""
    items = np.argsort(-popularity, kind="stable")[: np.count_nonzero(popularity)].astype(np.int32)
    scores = popularity[items] / (popularity.max() or 1) - 1
    return table({"place": np.arange(len(items)), "item": items, "score": scores})


def top_lists(
    searcher: Searcher,
    ratings: Csr,
    evidence: Sequence[Evidence],
    popularity: np.ndarray,
    length: int,
    users: np.ndarray,
    allowed: np.ndarray | None = None,
) -> Iterator[pa.Table]:
    """(user, item, rank, score) for rising user codes, a batch at a time. `allowed` says which items may be listed."""
    if allowed is not None and not allowed.all():
        evidence = [part._replace(votes=filter_entries(part.votes, allowed[part.votes.indices])) for part in evidence]
        popularity = popularity * allowed
    nearest, popular = None, popular_items(popularity)
    if evidence:
        taste = hstack([part.taste for part in evidence], format="csr")
        votes = vstack([part.votes for part in evidence], format="csr")
        ones = [np.ones(count) for count in ratings.shape]
        nearest = searcher.nearest(Comparison(taste, votes, ratings, ones[0], ones[1], length))

    for codes in in_batches(users, min(length, ratings.shape[1])):
        scored = {name: np.zeros(0, np.int32) for name in ("user", "item", "rank")} | {"score": np.zeros(0)}
        if nearest:
            found = nearest(codes).select(["source", "target", "rank", "weight"])
            backed = numbers(found["weight"]) > 0
            scored = {name: numbers(column)[backed] for name, column in zip(scored, found.columns, strict=True)}
        yield pa.concat_tables([table(scored), _fill(searcher, ratings, popular, length, codes, scored)])


def _fill(
    searcher: Searcher, ratings: Csr, popular: pa.Table, length: int, users: np.ndarray, scored: dict[str, np.ndarray]
) -> pa.Table:
    listed = np.bincount(scored["user"], minlength=ratings.shape[0])
    short = users[listed[users] < length]
    rated = ratings[short]
    taken = {
        "user": np.concatenate([short[row_codes(rated)], scored["user"]]),
        "item": np.concatenate([rated.indices, scored["item"]]),
    }
    reach = np.minimum(lengths(rated) + length, len(popular))
    tables = {"short": table({"user": short, "listed": listed[short], "reach": reach}), "taken": table(taken)}
    return searcher.query("fill", tables | {"popular": popular}, length=length)
