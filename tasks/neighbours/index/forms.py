"""The general forms of distance that rest on positions. sets.py has those that rest on shared terms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearkin.tasks.neighbours.index.layout import (
    ANCESTORS,
    DIRECTIONS,
    LINE,
    POINTS,
    SMOOTH,
    STEPS,
    Layout,
    Pools,
    Slot,
)


class Form(ABC):
    """One attribute of the targets."""

    code: int

    @abstractmethod
    def lay_out(self, layout: Layout, slot: Slot) -> None:
        """Adds the targets to the layout, and notes in the slot where they are."""

    def probes(self, queries: Any, pools: Pools) -> np.ndarray:
        """The few numbers that bounds.py takes for each source value: one row of them, or several alternatives."""
        return queries


@dataclass
class Line(Form):
    """Positions on a line, with a cost for each unit that a target lies above the source, and another for below."""

    code = LINE
    positions: np.ndarray
    low: float = 0
    width: float = 0
    """The range in which a gap costs its share of the width. A source outside it stretches it. 0: any gap costs 1."""

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        slot["column"] = layout.add_columns(self.positions)
        if self.width:
            layout.add_guide(self.positions / self.width, SMOOTH)
        else:
            layout.add_guide(self.positions, STEPS)

    @staticmethod
    def query_features(positions: np.ndarray, above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
        return np.column_stack(np.broadcast_arrays(positions, above, below))


@dataclass
class Ancestors(Form):
    """Nodes of a tree, numbered depth first. A probe is the source's last known node and its full depth."""

    code = ANCESTORS
    nodes: np.ndarray
    parent: np.ndarray
    last: np.ndarray
    depth: np.ndarray
    longest: int
    free_below: bool

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        depths = self.depth[self.nodes]
        slot["column"] = layout.add_columns(self.nodes, depths)
        slot["first"] = layout.numbers.add(np.concatenate([self.parent, self.last]))
        slot["length"], slot["scale"], slot["flag"] = len(self.parent), 1 / self.longest, self.free_below
        # Targets that part at a level are about twice the rest of their depth apart.
        # Of a deep tree, 16 levels are enough.
        deepest, usual = int(depths.max()), depths.mean()
        levels = set(np.geomspace(1, deepest or 1, 16).round())
        ancestors = np.arange(len(self.parent))
        for level in range(deepest, 0, -1):
            ancestors = np.where(self.depth[ancestors] > level, self.parent[ancestors], ancestors)
            if level in levels:
                layout.add_guide(ancestors[self.nodes], STEPS, 2 * max(usual - level + 1, 0.5) / self.longest)


@dataclass
class Points(Form):
    """Points on the unit sphere, by their angle. The straight line between them is its lower bound."""

    code = POINTS
    points: np.ndarray
    per_radian: float

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        slot["column"], slot["scale"] = layout.add_columns(*self.points.T), self.per_radian
        for axis in self.points.T:
            layout.add_guide(axis, SMOOTH, self.per_radian)


@dataclass
class Directions(Form):
    """Dense vectors, by their cosine. A coarse matrix product bounds it for all targets at once."""

    code = DIRECTIONS
    vectors: np.ndarray

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        slot["products"] = len(layout.directions)
        slot["first"], slot["length"] = self._add(self.vectors, layout), self.vectors.shape[1]

    def probes(self, queries: np.ndarray, pools: Pools) -> np.ndarray:
        return (self._add(queries, pools) + np.arange(len(queries)) * queries.shape[1])[:, None]

    @staticmethod
    def _add(vectors: np.ndarray, pools: Pools) -> int:
        unit = vectors.astype(float)
        lengths = np.sqrt(np.einsum("ij,ij->i", unit, unit))
        unit /= np.where(lengths, lengths, 1)[:, None]
        pools.directions.append(unit)
        return pools.numbers.add(unit)
