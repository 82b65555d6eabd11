"""RP3β: links from a walk that goes from an item i to its users u, and on to their other items j.

    link(i, j) = Σ over u of x(u, i) × x(u, j) / activity(u)^activity_power / popularity(j)^target_power

Activity and popularity are numbers of ratings. The walk's first step, 1 / popularity(i)^source_power, is in the taste.
"""

import numpy as np

from nearkin.tasks.common.sparse import Csr, as_float32, filter_entries, lengths, transposed
from nearkin.tasks.ratings.search.searcher import Searcher

LINKS = 100
# A user's ratings cost the walk their number squared, and one who rated everything says little.
MOST_RATINGS = 2_000


def walk_links(searcher: Searcher, values: Csr, activity_power: float, damping: np.ndarray) -> Csr:
    """Each item's strongest links. `values` is x, and `damping` is 1 / popularity^target_power."""
    activity = lengths(values).repeat(lengths(values))
    steps = as_float32(values, values.data * activity ** (-activity_power / 2))
    if activity.max(initial=0) > MOST_RATINGS:
        steps = filter_entries(steps, np.random.default_rng(0).random(values.nnz) * activity < MOST_RATINGS)
    onward = as_float32(steps, steps.data * damping[steps.indices])
    return searcher.strongest_links(transposed(steps), onward, np.arange(values.shape[1]), LINKS)
