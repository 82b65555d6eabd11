"""Which ratings `evaluate` holds out. The choice depends on the seed and the ratings, not on the file's order."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nearkin.schemas.errors import JobError
from nearkin.tasks.common.sparse import row_codes
from nearkin.tasks.ratings.data.matrix import Matrix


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

    def held_out(self, matrix: Matrix) -> np.ndarray:
        """For each rating, whether it is in the test part."""
        ratings, random = matrix.ratings, np.random.default_rng(self.seed)
        cold = (random.random(ratings.shape[1]) < self.cold_items)[ratings.indices]
        cold |= (random.random(ratings.shape[0]) < self.cold_users)[row_codes(ratings)]
        count = round(self.share * ratings.nnz)
        if self.by == "random":
            return cold | (random.permutation(ratings.nnz) < count)
        if matrix.history is None:
            raise JobError("A split by time needs a column of times. Name it in the job, as ratings.time.")
        # Ratings of one moment stay together, so that all that is tested comes after all that is learnt.
        times = matrix.history.firsts
        return cold | (times > np.sort(times)[ratings.nnz - count - 1]) if count else cold
