"""How much a rating says that its user liked the item: its place among all ratings, and nothing if it is a dislike."""

from dataclasses import dataclass

import numpy as np

from nearkin.tasks.common.sparse import Csr, filter_entries

# The top of the scale is the rating that this share of the ratings does not exceed, so that a typo does not set it.
TOP_SHARE = 0.99
# Numbers with more levels than a scale of 0 to 10, most of them in the lower half, are amounts such as minutes played.
SCALE_LEVELS, AMOUNTS_SHARE = 11, 0.75


@dataclass(frozen=True)
class RatingScale:
    levels: np.ndarray
    """The distinct ratings, rising."""
    places: np.ndarray
    """The liking of each: above 0 and up to 1, on any scale and for any counts."""
    middle: float
    """A rating below it is a dislike. It is −∞ where there are none."""

    @classmethod
    def of(cls, ratings: np.ndarray, explicit: bool) -> "RatingScale":
        levels, counts = np.unique(ratings, return_counts=True)
        if not len(levels):
            return cls(np.ones(1), np.ones(1), -np.inf)
        places = np.cumsum(counts) - counts / 2
        return cls(levels, places / places[-1], _middle(levels, counts) if explicit else -np.inf)

    def liking(self, ratings: np.ndarray) -> np.ndarray:
        return np.interp(ratings, self.levels, self.places)

    def barred(self, ratings: Csr, recommend_seen: bool) -> Csr:
        """The rated items that are not to be recommended: all of them, or with `recommend_seen` the dislikes."""
        return filter_entries(ratings, ratings.data < self.middle) if recommend_seen else ratings

    def without_dislikes(self, ratings: Csr, values: Csr) -> Csr:
        """The entries of `values`, which has one for each rating, but for those of dislikes."""
        wanted = ratings.data >= self.middle
        return values if wanted.all() else filter_entries(values, wanted)


def _middle(levels: np.ndarray, counts: np.ndarray) -> float:
    """Half way along the scale, which starts at 1 or lower even if nobody rated so low."""
    top = levels[max(np.searchsorted(np.cumsum(counts), TOP_SHARE * counts.sum()), min(1, len(levels) - 1))]
    middle = float(min(levels[0], 1) + top) / 2
    are_amounts = len(levels) > SCALE_LEVELS and counts[levels < middle].sum() > AMOUNTS_SHARE * counts.sum()
    return -np.inf if are_amounts else middle
