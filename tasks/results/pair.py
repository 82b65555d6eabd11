"""What `explain` finds out."""

from dataclasses import dataclass

import pyarrow as pa

from nearkin.tasks.neighbours.picks.verdict import PickVerdict


@dataclass(frozen=True)
class Pair:
    """Why a pair is as far apart as it is, and why it is listed or not."""

    source_id: str
    target_id: str
    distance: float | None
    """None where no attribute counts, or where the ratings give the pair none."""
    rank: int | None
    """None where the pair is not listed."""
    cut: float | None
    """The distance of the source's last listed neighbour."""
    dropped_by: list[str]
    """The rules that keep the pair off the list, however near it is."""
    attributes: pa.Table
    """As in `contributions`. For a ratings job, the ratings that the two share."""
    pick: PickVerdict | None = None
    """Why it is picked or not, in a job that has picks."""
