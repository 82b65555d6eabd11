"""The general forms of distance that rest on positions. sets.py has those that rest on shared terms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from nearkin.tasks.neighbours.index.layout import (
    ANCESTORS,
    DIRECTIONS,
    INTERVALS,
    LINE,
    POINTS,
    SMOOTH,
    STEPS,
    Layout,
    Pools,
    Slot,
)


class Ratio(NamedTuple):
    """A similarity: s·t / (source × s·s + target × t·t + product × s·t)."""

    source: float = 0
    target: float = 0
    product: float = 0


class Form(ABC):
    """One attribute of the targets."""

    code: int
    error = 5e-14
    """The most by which the search's distance and SQL's can differ, beyond a few units in the last place."""

    @abstractmethod
    def lay_out(self, layout: Layout, slot: Slot) -> None:
        """Adds the targets to the layout, and notes in the slot where they are."""

    def probes(self, queries: Any, pools: Pools) -> np.ndarray:
        """The few numbers that bounds.py takes for each source value: one row of them, or several alternatives."""
        return queries

    def is_binary(self, queries: Any) -> bool:
        """True if these sources' distances to all targets are exactly 0 or 1."""
        return False


@dataclass
class Line(Form):
    """Positions on a line, with a cost for each unit that a target lies above the source, and another for below."""

    code, error = LINE, 0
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

    def is_binary(self, queries: np.ndarray) -> bool:
        return bool(np.isin(queries[:, 1:], (0, np.inf)).all())

    @staticmethod
    def query_features(positions: np.ndarray, above: np.ndarray | float, below: np.ndarray | float) -> np.ndarray:
        return np.column_stack(np.broadcast_arrays(positions, above, below))


@dataclass
class Ancestors(Form):
    """Nodes of a tree, numbered depth first. A probe is the source's last known node and its full depth."""

    code, error = ANCESTORS, 0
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
class Intervals(Form):
    """Intervals, by their gap or by their overlap. A probe is a start and an end, and an open end is infinite.

    For an overlap, the source's ends are finite, and a target's open end stops at the furthest other end.
    """

    code = INTERVALS
    starts: np.ndarray
    ends: np.ndarray
    measure: Literal["gap", "coverage", "target_coverage", "jaccard"]
    low: float
    high: float
    """The least and the greatest finite end."""
    period: float = 0
    """If not 0, the line is a circle of this length."""

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        ratios = {"coverage": Ratio(source=1), "target_coverage": Ratio(target=1), "jaccard": Ratio(1, 1, -1)}
        width = self.high - self.low
        slot["column"], slot["flag"] = layout.add_columns(self.starts, self.ends), self.measure == "gap"
        slot["source"], slot["target"], slot["product"] = ratios.get(self.measure, Ratio())
        slot["low"], slot["high"], slot["period"] = self.low, self.high, self.period
        slot["scale"] = 1 / width if width else np.inf
        for ends in (self.starts, self.ends):
            layout.add_guide((np.clip(ends, self.low, self.high) - self.low) / (width or 1), SMOOTH)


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
    stretch: float = 1
    """The distance is stretch × (1 − cosine) / 2, and at most 1."""

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        slot["products"], slot["flag"] = len(layout.directions), self.vectors.dtype == np.float32
        slot["first"] = (layout.floats if slot["flag"] else layout.numbers).add(self.vectors)
        slot["column"] = layout.add_columns(lengths_of(self.vectors))
        slot["length"], slot["scale"] = self.vectors.shape[1], self.stretch / 2
        layout.directions.append(self.vectors)

    def probes(self, queries: np.ndarray, pools: Pools) -> np.ndarray:
        """Where a vector starts in its pool, its length, and whether that pool is `floats`."""
        pools.directions.append(queries)
        narrow = queries.dtype == self.vectors.dtype == np.float32
        first = (pools.floats if narrow else pools.numbers).add(queries)
        starts = first + np.arange(len(queries)) * queries.shape[1]
        return np.column_stack([starts, lengths_of(queries), np.full(len(queries), narrow)])


def lengths_of(vectors: np.ndarray) -> np.ndarray:
    """Each vector's length in double precision, and 1 for a vector of zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    return np.where(lengths, lengths, 1)
