"""Writes the targets' values into the tree's leaves, and a summary of the values below each lane into the nodes."""

import numpy as np

from nearkin.tasks.neighbours.index.layout import LANES, Shape


class Filler:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.rows = np.full((len(shape.sizes), LANES), len(shape.places), np.int32)
        """The row in each lane of each leaf. An unused lane has the row after the last."""
        self.rows.ravel()[shape.places] = np.arange(len(shape.places), dtype=np.int32)
        self.levels = [np.zeros(1, np.int64)]
        """The nodes at each depth."""
        while len(self.levels) < shape.levels:
            children = shape.children.reshape(-1, LANES)[self.levels[-1]]
            self.levels.append(children[(children > 0) & (children < shape.nodes)])

    def leaves(self, values: np.ndarray, unused: float) -> np.ndarray:
        """A row of lanes for each block, with `unused` in those that hold no target."""
        return np.append(values, np.array(unused, values.dtype)).take(self.rows)

    def summarise(self, blocks: np.ndarray, reduction: np.ufunc, unused: float) -> np.ndarray:
        """Sets each lane of each node in `blocks` to the reduction of its child's lanes. Returns the nodes."""
        shape, lanes = self.shape, blocks.reshape(-1)
        blocks[: shape.nodes] = unused
        lanes[shape.above[shape.nodes :]] = reduction.reduce(blocks[shape.nodes :], axis=1, initial=unused)
        for nodes in self.levels[:0:-1]:
            lanes[shape.above[nodes]] = reduction.reduce(blocks[nodes], axis=1, initial=unused)
        return blocks[: shape.nodes]
