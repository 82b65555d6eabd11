"""A tree of named nodes, and the number of edges between two of them."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np


def depth_first(parents: Mapping[str, str], root: str) -> list[str]:
    """The root, then each node followed by all that is below it. Nodes on or below a cycle are never reached."""
    children = defaultdict(list)
    for child, parent in parents.items():
        children[parent].append(child)
    order, waiting = [], [root]
    while waiting:
        order.append(waiting.pop())
        waiting += sorted(children[order[-1]], reverse=True)
    return order


class Tree:
    """Nodes are numbered depth first from the unnamed root, 0, so those below n are n + 1 to `last[n]`."""

    def __init__(self, parent: list[int]) -> None:
        depth, last, height = [0] * len(parent), list(range(len(parent))), [0] * len(parent)
        for node in range(1, len(parent)):
            depth[node] = depth[parent[node]] + 1
        self.longest = 1
        for node in range(len(parent) - 1, 0, -1):
            above = parent[node]
            if above or height[above]:  # no way ends at the unnamed root
                self.longest = max(self.longest, height[above] + height[node] + 1)
            height[above] = max(height[above], height[node] + 1)
            last[above] = max(last[above], last[node])
        self.parent, self.depth, self.last = np.array(parent), np.array(depth), np.array(last)

    def holds(self, nodes: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (nodes <= others) & (others <= self.last[nodes])

    def edges(self, nodes: np.ndarray, others: np.ndarray) -> np.ndarray:
        meeting = nodes
        while not (met := self.holds(meeting, others)).all():
            meeting = np.where(met, meeting, self.parent[meeting])
        return self.depth[nodes] + self.depth[others] - 2 * self.depth[meeting]
