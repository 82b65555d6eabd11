"""Links from an item i to the items j that its users went on to soon after it.

    link(i, j) = Σ over the users who had j as their dth item after i of decay^(d − 1), × damping(j)

Two items of the same moment have no order, so they count half in each direction.
"""

import numpy as np
from scipy.sparse import vstack

from nearkin.tasks.common.sparse import Csr, batches, entries_of, from_ordered, lengths, row_codes, transposed
from nearkin.tasks.ratings.data.history import in_order
from nearkin.tasks.ratings.search.searcher import PAIRS_PER_BATCH, Searcher

REACH = 10
LINKS = 100


def sequence_links(searcher: Searcher, ratings: Csr, times: np.ndarray, decay: float, damping: np.ndarray) -> Csr:
    """Each item's strongest links. `times` has one for each rating."""
    users = row_codes(ratings)
    order = in_order(users, times)
    items, times, count = ratings.indices[order], times[order], ratings.shape[1]
    events_of = transposed(
        Csr((np.ones(len(order), np.float32), items, np.arange(len(order) + 1)), (len(order), count))
    )
    gaps = np.setdiff1d(np.arange(-REACH, REACH + 1), [0])

    def links_from(sources: np.ndarray) -> Csr:
        entries, owners = entries_of(events_of, sources)
        events = events_of.indices[entries, None]
        others = np.clip(events + gaps, 0, len(order) - 1)
        counted = np.where(times[others] == times[events], 0.5, gaps > 0)
        event, gap = np.nonzero((counted > 0) & (others == events + gaps) & (users[others] == users[events]))
        targets = items[others[event, gap]]
        weights = counted[event, gap] * decay ** (abs(gaps) - 1)[gap] * damping[targets]
        onward = from_ordered(weights, event, targets, (len(events), count))
        own = from_ordered(np.ones(len(events)), owners, np.arange(len(events)), (len(sources), len(events)))
        return searcher.strongest_links(own, onward, sources, LINKS)

    parts = batches(np.arange(count), lengths(events_of) * len(gaps), PAIRS_PER_BATCH)
    return vstack([links_from(sources) for sources in parts], format="csr")
