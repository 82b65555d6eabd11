"""Why a target is one of a source's picks, or is not."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nearkin.tasks.neighbours.picks.greedy import scores
from nearkin.tasks.neighbours.ranker import NeighboursRanker


@dataclass(frozen=True)
class Standing:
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


def standing(ranker: NeighboursRanker, source: pa.Table, target: int) -> Standing:
    """`source` is a partition of one row, and `target` a row of the prepared target."""
    picker, job = ranker.picker, ranker.job
    assert picker
    pool, boost = ranker.nearest(source, job.pool_size), float(picker.boost(np.array([target]))[0])
    own = [row for row in pool.to_pylist() if row["target_row"] == target]
    if not own:
        return Standing(None, None, boost)
    picks = picker.lists(pool, job.k)["picks"]
    rows = picks["target_row"].to_pylist()
    rank = rows.index(target) + 1 if target in rows else None
    earlier = np.array(rows[: (rank or len(rows)) - 1])
    spread = most_like = None
    if picker.diversity and len(earlier):
        distances = picker.between(earlier, np.full(len(earlier), target))
        spread, most_like = float(distances.min()), ranker.target_ids[earlier[distances.argmin()]].as_py()
    score = scores(np.round(own[0]["distance"] - boost, 9), spread or 0, picker.diversity)
    return Standing(rank, own[0]["rank"], boost, spread, most_like, float(score), picks["score"][-1].as_py())
