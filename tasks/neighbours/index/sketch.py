"""A lower bound on the Euclidean distance over many numbers at once, for where a tree prunes little.

|s − t|² is |s|² − 2 (s·t − |t|²/2), and the bracket is a product of two vectors with one more component. So the matrix
product of dense.py bounds it. Positions outside the range are moved to its ends, which never makes a distance greater.
"""

from collections.abc import Sequence

import numpy as np

from nearkin.tasks.neighbours.index.arrays import Metric, Targets
from nearkin.tasks.neighbours.index.build import Term
from nearkin.tasks.neighbours.index.dense import Cosines, Packed
from nearkin.tasks.neighbours.index.forms import Line
from nearkin.tasks.neighbours.index.quantised import Grid

LEAST_NUMBERS = 12


def sketchable(terms: Sequence[Term], targets: Targets, probes: np.ndarray, metric: Metric) -> dict[int, int]:
    """The plain lines that cost the same both ways: each one's place in `terms`, and that of its probe."""
    found = {}
    for slot in targets.slots[targets.plain_bits : targets.plain] if metric.power == 2 else ():
        above, below = probes[:, slot["probe"] + 1 : slot["probe"] + 3][:: len(probes) // 100 + 1].T
        form = terms[slot["term"]].form
        if isinstance(form, Line) and form.width and (above == below).any():
            found[int(slot["term"])] = int(slot["probe"])
    return found if len(found) >= LEAST_NUMBERS else {}


class Sketch:
    def __init__(self, terms: Sequence[Term], targets: Targets) -> None:
        lines = [term.form for term in terms if isinstance(term.form, Line)]
        self.low, self.width = np.array([(line.low, line.width) for line in lines]).T
        self.scale = np.sqrt([term.weight for term in terms])
        points = self._points(np.column_stack([line.positions for line in lines]))
        self.centre = points.mean(axis=0)
        points -= self.centre
        squares = np.einsum("ij,ij->i", points, points)
        self.usual = np.sqrt(squares.mean()) or 1.0
        self.longest = np.sqrt((squares + (squares / (2 * self.usual)) ** 2).max()) or 1.0
        vectors = np.column_stack([points, -squares / (2 * self.usual)]) / self.longest
        self.packed = Packed(Grid().targets(vectors), targets.shape)

    def _points(self, positions: np.ndarray) -> np.ndarray:
        return np.clip((positions - self.low) / self.width, 0, 1) * self.scale

    def of_sources(self, probes: np.ndarray, columns: np.ndarray) -> tuple[Cosines, np.ndarray]:
        """Their cosines, and the a and b of the bound a − b × cosine. NaN for no bound."""
        points = self._points(probes[:, columns]) - self.centre
        squares = np.einsum("ij,ij->i", points, points)
        squares[(probes[:, columns + 1] != probes[:, columns + 2]).any(axis=1)] = np.nan
        lengths = np.sqrt(squares + self.usual**2)
        unit = np.nan_to_num(np.column_stack([points, np.full(len(points), self.usual)]) / lengths[:, None])
        return Cosines(Grid().sources(unit), self.packed), np.column_stack([squares, 2 * lengths * self.longest])
