"""What content adds where ratings are few. The neighbours by content come from a neighbours job, in `content.py`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import eye_array

from nearkin.tasks.common.sparse import Csr, column_counts, filter_entries, numbers, row_sums, shares, with_data
from nearkin.tasks.ratings.models.baseline import Baseline
from nearkin.tasks.ratings.models.evidence import Evidence, single

# Content counts half for an item with this many ratings.
HALF_TRUST = 1.0
# A neighbour by content counts half at this rank. Distances on a few attributes are too alike to tell that much.
HALF_RANK = 5.0
# The similarity of a perfect match by content, beside those of ratings, which shrinkage keeps small.
CONTENT_SIMILARITY = 0.05
# What content hands out beside ratings. More puts more new items in the lists, at a cost to the others.
CONTENT_WORTH = 0.15
# How many ratings a profile is worth.
PROFILE_RATINGS = 3


class Alike(NamedTuple):
    """Neighbours by content, as rows of (source, target, rank, distance) over codes."""

    items: pa.Table | None = None
    """Of each item, among the items."""
    profiles: pa.Table | None = None
    """Of each user, among the items."""


def doubt(counts: np.ndarray) -> np.ndarray:
    """From 1 for an item with no ratings, smoothly down towards 0."""
    return HALF_TRUST / (HALF_TRUST + counts)


def closeness(pairs: pa.Table, shape: tuple[int, int]) -> Csr:
    weights = (1 - numbers(pairs["distance"])) * HALF_RANK / (HALF_RANK + numbers(pairs["rank"]))
    close = Csr((weights, (numbers(pairs["source"]), numbers(pairs["target"]))), shape=shape)
    return filter_entries(close, close.data > 0)


def expected_biases(close: Csr, biases: Baseline, ratings: Csr) -> np.ndarray:
    """For each item, the mean bias of those like it, as far as their ratings can be trusted."""
    trust = 1 - doubt(column_counts(ratings))
    return close @ (trust * biases.items[:-1, 0]) / (close @ trust + 1)


def of_content(close: Csr, liked: Csr, worth: float) -> Evidence:
    """A rated item votes for those like it, by how popular such items are, and as far as ratings are lacking."""
    counts = column_counts(liked)
    appeal = np.expm1((close @ np.log1p(counts) + 0.01) / (close @ (counts > 0) + 0.01))
    votes = (close + close.T).tocsr()
    parts = shares(with_data(votes, votes.data * appeal[votes.indices]))
    return Evidence("content", liked, single(votes, CONTENT_WORTH * worth * parts * doubt(counts)[votes.indices]))


def of_profiles(close: Csr, worth: float) -> Evidence:
    """A profile votes like a few ratings, and so fades as real ones come in."""
    itself = eye_array(close.shape[0], format="csr")
    return Evidence("profile", itself, single(close, worth * PROFILE_RATINGS * shares(close)))


def worth_of_a_rating(evidence: Evidence, liked: Csr) -> float:
    """The score that one top rating hands out, on average. It puts content on the same scale."""
    total = (evidence.taste @ row_sums(with_data(evidence.votes, np.maximum(evidence.votes.data, 0)))).sum()
    return float(total / liked.data.sum()) if total else 1.0
