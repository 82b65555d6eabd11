"""The keys that choose a list from a pool of the best targets, in both kinds of job."""

from typing import Annotated

from pydantic import Field

from nearkin.schemas.job.base import Settings
from nearkin.schemas.job.common import MAX_K

POOL_FACTOR = 5


class Picking(Settings):
    diversity: float | None = Field(None, ge=0, le=1)
    """Picks targets that are unlike each other: 0 goes by nearness alone, and 1 by difference alone."""
    boost: dict[str, Annotated[float, Field(ge=-1000, le=1000)]] = {}
    """Favours high values in these target columns: the most that each takes off a distance."""
    at_most: dict[str, Annotated[int, Field(ge=1, le=MAX_K)]] = {}
    """No list has more than so many targets with one value of each of these target columns."""
    pool: int | None = Field(None, ge=1, le=MAX_K)
    """How many of the best targets each list is picked from. Default: 5 × the list's length."""

    @property
    def has_picks(self) -> bool:
        return self.diversity is not None or bool(self.boost or self.at_most)

    def pool_for(self, length: int) -> int:
        """How many targets are ranked for a list of this length."""
        return self.pool or (min(POOL_FACTOR * length, MAX_K) if self.has_picks else length)

    def check_pool(self, key: str, length: int) -> None:
        """For a model's validator. `key` is the job's name for the list's length."""
        if self.pool and not self.has_picks:
            raise ValueError("pool is what diversity, boost and limits choose from. Add one of them, or remove pool")
        if self.pool and self.pool < length:
            raise ValueError(f"a pool of {self.pool} cannot fill a list of {key} = {length}. Raise it, or lower {key}")
