"""What content adds where ratings are few. The neighbours by content come from a neighbours job.

closeness(i, j) = (1 − distance) × HALF_RANK / (HALF_RANK + rank)
doubt(j)        = HALF_TRUST / (HALF_TRUST + j's number of ratings)
"""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.arrays import starts_of
from nearkin.tasks.common.rounding import BILLION
from nearkin.tasks.common.sparse import Csr, as_float32, column_counts, lengths, shares
from nearkin.tasks.ratings.models.baseline import Baseline

# Content counts half for an item with this many ratings.
HALF_TRUST = 1.0
# A neighbour by content counts half at this rank. Distances on a few attributes are too alike to tell that much.
HALF_RANK = 5.0
# The similarity of a perfect match by content, beside those of ratings, which shrinkage keeps small.
CONTENT_SIMILARITY = 0.05
# The weight of content scores relative to rating scores. More puts more new items in the lists.
CONTENT_WORTH = 0.15
# How many ratings a profile is worth.
PROFILE_RATINGS = 3


class Alike(NamedTuple):
    """Neighbours by content, each row's from the nearest on, with their distances in billionths."""

    items: Csr | None = None
    """Of each item, among the items."""
    profiles: Csr | None = None
    """Of each user, among the items."""


def doubt(counts: np.ndarray) -> np.ndarray:
    """From 1 for an item with no ratings, smoothly down towards 0."""
    return HALF_TRUST / (HALF_TRUST + counts)


def closeness(alike: Csr, most: int | None = None) -> Csr:
    """Of each row's `most` nearest."""
    width = min(most or alike.shape[1], lengths(alike).max(initial=0))
    ranks = np.arange(1, width + 1, dtype=np.int32)
    entries = np.minimum(alike.indptr[:-1, None] + ranks - 1, alike.nnz - 1)
    weights = (1 - alike.data[entries] / BILLION).astype(np.float32)
    weights *= (HALF_RANK / (HALF_RANK + ranks)).astype(np.float32)
    near = (weights > 0) & (ranks <= lengths(alike)[:, None])
    starts = starts_of(near.sum(axis=1)).astype(np.int32)
    return Csr((weights[near], alike.indices[entries[near]], starts), shape=alike.shape)


def expected_biases(close: Csr, biases: Baseline, ratings: Csr) -> np.ndarray:
    """For each item, the mean bias of those like it, as far as their ratings can be trusted."""
    trust = 1 - doubt(column_counts(ratings))
    return close @ (trust * biases.items[:-1, 0]) / (close @ trust + 1)


def content_votes(close: Csr, counts: np.ndarray, worth: float) -> Csr:
    """A rated item votes for those like it, by how popular such items are, and as far as ratings are lacking."""
    appeal = np.expm1((close @ np.log1p(counts) + 0.01) / (close @ (counts > 0) + 0.01))
    votes = (close + close.T).tocsr()
    votes.data *= appeal.astype(np.float32)[votes.indices]
    votes.data = shares(votes) * (CONTENT_WORTH * worth * doubt(counts)).astype(np.float32)[votes.indices]
    return as_float32(votes, votes.data)


def profile_votes(close: Csr, worth: float) -> Csr:
    """A profile votes like a few ratings, and so fades as real ones come in."""
    return as_float32(close, worth * PROFILE_RATINGS * shares(close))
