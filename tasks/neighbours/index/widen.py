"""Gathers the levels of a binary tree into nodes of up to LANES children."""

from heapq import heappop, heappush

import numpy as np

from nearkin.tasks.common.arrays import ranges
from nearkin.tasks.neighbours.index.layout import LANES, Shape


def _members(leaves: np.ndarray, part: int) -> np.ndarray:
    """The parts that become a node's children. A part's first half follows it, and with n leaves has 2n − 1 parts."""
    if leaves[part] <= LANES:
        return part + np.flatnonzero(leaves[part : part + 2 * leaves[part] - 1] == 1)
    most = LANES  # leaves below a child: no fewer than fill the lower levels well
    while most * LANES < leaves[part]:
        most = most * LANES * 2 // 3
    members = [(-leaves.item(part), part)]
    while len(members) < LANES and -members[0][0] > most:
        first = heappop(members)[1] + 1
        for half in (first, first + 2 * leaves.item(first) - 1):
            heappush(members, (-leaves.item(half), half))
    return np.sort([member for _, member in members])


def widen(parts: np.ndarray, order: np.ndarray) -> Shape:
    """`parts` and `order` are as `split` leaves them."""
    leaves = parts[:, 2].copy()
    levels, members = [np.zeros(1, np.int64)], []
    while len(levels[-1]):
        members += (level := [_members(leaves, part) for part in levels[-1].tolist()])
        below = np.concatenate(level)
        levels.append(below[leaves[below] > 1])

    nodes, widths, member = len(members), np.array(list(map(len, members))), np.concatenate(members)
    place, is_leaf = ranges(np.arange(nodes) * LANES, widths), leaves[member] == 1
    block = np.where(is_leaf, nodes - 1 + np.cumsum(is_leaf), np.cumsum(~is_leaf))
    children, above = np.zeros(nodes * LANES, np.int64), np.full(len(member) + 1, -1)
    children[place], above[block] = block, place
    starts, stops, _ = parts[member[is_leaf]].T.astype(np.int64)
    places = np.empty(len(order), np.int32)
    places[order[ranges(starts, stops - starts)]] = ranges(block[is_leaf] * LANES, stops - starts)
    return Shape(nodes, len(levels) - 1, children, above, np.concatenate([widths, stops - starts]), places)
