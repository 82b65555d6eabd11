"""What content adds where ratings are few. The neighbours by content come from a neighbours job.

closeness(i, j) = (1 − distance) × HALF_RANK / (HALF_RANK + rank)
doubt(j)        = HALF_TRUST / (HALF_TRUST + j's number of ratings)
"""

from typing import NamedTuple

import numpy as np

from nearkin.tasks.common.arrays import ranges
from nearkin.tasks.common.rounding import BILLION
from nearkin.tasks.common.sparse import Csr, as_float32, column_counts, from_ordered, lengths, shares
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
    sizes = np.minimum(lengths(alike), most or alike.shape[1])
    entries, rows = ranges(alike.indptr[:-1], sizes), np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    weights = (1 - alike.data[entries] / BILLION) * HALF_RANK / (HALF_RANK + 1 + entries - alike.indptr[rows])
    near = weights > 0
    return from_ordered(weights[near].astype(np.float32), rows[near], alike.indices[entries[near]], alike.shape)


def expected_biases(close: Csr, biases: Baseline, ratings: Csr) -> np.ndarray:
    """For each item, the mean bias of those like it, as far as their ratings can be trusted."""
    trust = 1 - doubt(column_counts(ratings))
    return close @ (trust * biases.items[:-1, 0]) / (close @ trust + 1)


def content_votes(close: Csr, counts: np.ndarray, worth: float) -> Csr:
    """A rated item votes for those like it, by how popular such items are, and as far as ratings are lacking."""
    appeal = np.expm1((close @ np.log1p(counts) + 0.01) / (close @ (counts > 0) + 0.01))
    votes = (close + close.T).tocsr()
    parts = shares(as_float32(votes, votes.data * appeal[votes.indices]))
    return as_float32(votes, CONTENT_WORTH * worth * parts * doubt(counts)[votes.indices])


def profile_votes(close: Csr, worth: float) -> Csr:
    """A profile votes like a few ratings, and so fades as real ones come in."""
    return as_float32(close, worth * PROFILE_RATINGS * shares(close))
