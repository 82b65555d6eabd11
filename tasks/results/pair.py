"""What `explain` finds out."""

from dataclasses import dataclass

import pyarrow as pa

from nearkin.tasks.neighbours.picks.standing import Standing


@dataclass(frozen=True)
class Pair:
    """Why a pair is as far apart as it is, and why it is listed or not."""

    source_id: str
    target_id: str
    distance: float | None
    """None where no attribute counts, and for a pair that a ratings job does not list."""
    rank: int | None
    """None where the pair is not listed."""
    cut: float | None
    """The distance of the source's last listed neighbour."""
    dropped_by: list[str]
    """The rules that keep the pair off the list, however near it is."""
    attributes: pa.Table
    """As in `contributions`. For a ratings job, the ratings that the two share."""
    pick: Standing | None = None
    """What `diversity` and `boost` make of it, in a job that has them."""
