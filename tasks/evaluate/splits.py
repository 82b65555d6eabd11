"""Which ratings `evaluate` holds out. The choice depends on the seed and the ratings, not on the file's order."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from nearkin.schemas.errors import JobError
from nearkin.tasks.common.sparse import Csr, row_codes


class Timed(Protocol):
    @property
    def ratings(self) -> Csr: ...

    @property
    def first_times(self) -> np.ndarray | None:
        """When each rating was first given, if that is known."""


def time_cut(times: np.ndarray, share: float) -> int:
    """The moment after which about this share of the times lie.

    Times of one moment stay together, so that all that is tested comes after all that is learnt.
    """
    ordered, count = np.sort(times), round(share * len(times))
    cut = ordered[max(len(times) - count - 1, 0)]
    # Where the last moment alone has more than the share, it is the test part.
    return ordered[max(np.searchsorted(ordered, cut) - 1, 0)] if count and cut == ordered[-1] else cut


@dataclass(frozen=True)
class Split:
    by: Literal["random", "time"] = "random"
    share: float = 0.2
    seed: int = 0
    cold_items: float = 0
    cold_users: float = 0
    """The shares of the items and of the users whose ratings are all held out, as if they were new."""

    def __post_init__(self) -> None:
        shares = {"--holdout": self.share, "--cold-items": self.cold_items, "--cold-users": self.cold_users}
        faults = [
            f"{flag} is {share:g}. Give a share from 0 to below 1."
            for flag, share in shares.items()
            if not 0 <= share < 1
        ]
        if self.seed < 0:
            faults.append(f"--seed is {self.seed}. Give 0 or more.")
        if faults:
            raise JobError(*faults)

    def held_out(self, matrix: Timed) -> np.ndarray:
        """For each rating, whether it is in the test part."""
        ratings, random = matrix.ratings, np.random.default_rng(self.seed)
        cold = (random.random(ratings.shape[1]) < self.cold_items)[ratings.indices]
        cold |= (random.random(ratings.shape[0]) < self.cold_users)[row_codes(ratings)]
        count = round(self.share * ratings.nnz)
        if self.by == "random":
            return cold | (random.permutation(ratings.nnz) < count)
        if (times := matrix.first_times) is None:
            raise JobError("A split by time needs a column of times. Name it in the job, as ratings.time.")
        return cold | (times > time_cut(times, self.share))
