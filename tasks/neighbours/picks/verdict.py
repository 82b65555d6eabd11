"""Why a target is one of a source's picks, or is not."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.neighbours.picks.greedy import scores
from nearkin.tasks.neighbours.picks.picker import Picker


@dataclass(frozen=True)
class PickVerdict:
    """A target that is not picked is shown as it stood for the last place."""

    rank: int | None
    """In `picks`."""
    neighbour_rank: int | None
    """In the pool. None where it is not in it, and so is no candidate."""
    boost: float
    spread: float | None = None
    """The distance to `most_like`."""
    most_like: str | None = None
    """The id of the nearest earlier pick."""
    score: float | None = None
    cut: float | None = None
    """The score of the last pick."""
    limit: str | None = None
    """The limit that kept it out: `at_most: COLUMN` or `capacity`."""
    taken_by: list[str] = field(default_factory=list)
    """The picks that had filled that `at_most`, or the sources that had filled the target's `capacity`."""


def verdict(
    job: NeighboursJob, picker: Picker, pool: pa.Table, picks: pa.Table, target: int, listed_by: Sequence[str]
) -> PickVerdict:
    """`pool` and `picks` are one source's, in order of rank, the second as the result stores them.

    `target` is a row of the prepared target, and `listed_by` are the sources whose picks hold it.
    """
    boost = float(picker.boost(np.array([target]))[0])
    own = pool.filter(pc.equal(pool["target_row"], target))
    if not len(own):
        return PickVerdict(None, None, boost)
    [cost], neighbour_rank = picker.costs(own), own["rank"][0].as_py()
    rows = to_numpy(pool["target_row"])[to_numpy(picks["neighbour_rank"]) - 1]
    ids, pick_scores = picks["target_id"].to_pylist(), picks["score"].to_pylist()
    rank = rows.tolist().index(target) + 1 if target in rows else None
    if job.capacity:
        turn = sum((score, row) < (cost, target) for score, row in zip(pick_scores, rows, strict=True))
    else:
        turn = (rank or job.k) - 1
    earlier = rows[:turn]

    spread = most_like = None
    if picker.diversity and picker.between and len(earlier):
        distances = picker.between(earlier, np.full(len(earlier), target))
        spread, most_like = float(distances.min()), ids[distances.argmin()]
    limits = [
        (f"at_most: {quota.column}", [ids[place] for place in alike])
        for quota in picker.quotas
        if len(alike := np.flatnonzero((quota.groups[earlier] == quota.groups[target]) & (quota.groups[target] >= 0)))
        >= quota.most
    ]
    if job.capacity and not rank and turn < job.k:
        limits.append(("capacity", list(listed_by)))
    score, cut = float(scores(cost, spread or 0, picker.diversity)), pick_scores[-1] if pick_scores else None
    return PickVerdict(rank, neighbour_rank, boost, spread, most_like, score, cut, *(limits[0] if limits else ()))
