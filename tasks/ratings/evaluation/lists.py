"""The figures of top lists, beside those of popular, trending and random items."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nearkin.tasks.common.sparse import Csr, column_counts, filter_entries, lengths, pattern
from nearkin.tasks.evaluate import metrics
from nearkin.tasks.evaluate.evaluation import Figures, Section
from nearkin.tasks.ratings.data.matrix import Matrix
from nearkin.tasks.ratings.fitted import Fitted
from nearkin.tasks.ratings.lists.top_lists import Listed, TopLists
from nearkin.tasks.ratings.models.recency import ages
from nearkin.tasks.ratings.search.searcher import in_batches

# The trending baseline counts the ratings of the last week or, where times are no dates, this share of the latest.
TRENDING_DAYS, TRENDING_SHARE = 7, 0.05


def _methods(fitted: Fitted, training: Matrix) -> dict[str, TopLists]:
    ours, ratings = fitted.lists_for_many(), training.ratings
    counts = column_counts(ratings)
    methods = {"nearkin": ours, "popularity": TopLists(None, counts, ours.allowed)}
    if training.history:
        days = training.days_ago
        latest = ages(training.last_times) < TRENDING_SHARE if days is None else days < TRENDING_DAYS
        recent = np.bincount(ratings.indices[latest], minlength=len(counts))
        methods["trending"] = TopLists(None, recent + counts / (counts.max() + 1), ours.allowed)
    return methods


def list_sections(fitted: Fitted, matrix: Matrix, held: Csr, apart: bool) -> Iterator[Section]:
    training, k, methods = matrix.ratings, fitted.job.recommend, _methods(fitted, matrix)
    warm_user, warm_item = lengths(training) > 0, column_counts(training) > 0
    every_item, both = np.ones(training.shape[1], bool), "with ratings on both sides"
    parts = {"all": (warm_user, every_item, both)}
    if apart:
        parts |= {
            "warm": (warm_user, warm_item, f"{both}, ranking the items that have training ratings"),
            "cold items": (warm_user, ~warm_item, f"{both}, ranking the items that have no training rating"),
            "cold users": (~warm_user, every_item, "with no training rating"),
        }
    for part, (wanted, allowed, words) in parts.items():
        allowed = allowed & methods["nearkin"].allowed
        relevant = filter_entries(held, allowed[held.indices])
        liked = pattern(filter_entries(relevant, relevant.data > fitted.scale.middle))
        users = np.flatnonzero(wanted & (lengths(relevant) > 0)).astype(np.int32)
        if not len(users):
            continue
        likers = users[lengths(liked)[users] > 0] if np.isfinite(fitted.scale.middle) else users[:0]
        figures: Figures = {}
        for name, lists in methods.items() if (allowed & warm_item).any() else [("nearkin", methods["nearkin"])]:
            listed = _all_lists(fitted, replace(lists, allowed=allowed), users)
            ranks = Csr((listed.ranks, (listed.rows, listed.items)), shape=training.shape)
            figures[name] = {**metrics.accuracy(ranks, pattern(relevant), users, k)}
            if len(likers):
                figures[name]["liked nDCG"] = metrics.accuracy(ranks, liked, likers, k)["nDCG"]
            figures[name] |= {
                "coverage": np.count_nonzero(column_counts(ranks)) / allowed.sum(),
                "novelty": metrics.novelty(ranks, training),
                "diversity": metrics.diversity(ranks, training),
            }
            if name == "nearkin":
                counts = {
                    "users": len(users),
                    "items": int(allowed.sum()),
                    "fell_back": int((listed.scores <= 0).sum()),
                }
        choices = np.maximum(allowed.sum() - pattern(fitted.barred)[users] @ allowed, lengths(relevant)[users])
        figures["random"] = {**metrics.by_chance(lengths(relevant)[users], choices, k)}
        notes = [
            f"Over {len(users):,} users {words}. Every held-out item is relevant.",
            f"Coverage is of {counts['items']:,} items. Places filled with popular ones: {counts['fell_back']:,}.",
        ]
        if len(likers):
            counts["users_with_likes"] = len(likers)
            notes.append(f"Liked nDCG counts only ratings above {fitted.scale.middle:g}, over {len(likers):,} users.")
        heading = f"Top {k}" if part == "all" else f"Top {k}, {part}"
        yield Section(heading, figures, {"measures": "top lists", "part": part, "counts": counts}, notes)


def _all_lists(fitted: Fitted, lists: TopLists, users: np.ndarray) -> Listed:
    """With the users' codes as `rows`."""
    parts = []
    for codes in in_batches(users, fitted.job.pool_for(fitted.job.recommend)):
        tastes = {kind: taste[codes] for kind, taste in fitted.tastes.items()}
        listed = lists(tastes, fitted.barred[codes], fitted.job.recommend)
        parts.append(listed._replace(rows=codes[listed.rows]))
    return Listed(*map(np.concatenate, zip(*parts, strict=True)))
