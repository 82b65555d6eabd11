"""The flat arrays that the compiled search reads, and the collectors that the forms fill them through."""

import math
from typing import Any, NamedTuple

import numpy as np

from nearkin.tasks.common.arrays import starts_of

LANES = 32
"""Targets in a leaf, children of a node, and so numbers in a block's column."""

ALL = -1
"""As a set of lanes, with a bit for each."""

TILE = 4
"""Sources that are multiplied with a leaf at once."""

WORD = 64
"""The bits in a word."""

CLASS_BITS = 5
"""The bound on edit distance tells 2⁵ classes of letters apart."""

BITS, LINE, ANCESTORS, INTERVALS, POINTS, OVERLAP, AVOID, SEQUENCES, DIRECTIONS = range(9)
"""The forms. From POINTS on, a leaf's bound is not the distance itself."""

VALUE, BLANK, NEUTRAL = 1, 2, 4
"""What a target holds in an attribute. A node has the bits of all the targets below it."""

SMOOTH, STEPS, ONE_OF, SOME_OF = range(4)
"""How a guide tells targets apart: by degrees, by any difference, by a single bit, by a set of bits."""

SLOT = np.dtype(
    [
        (name, np.int64)
        for name in (
            "term",  # its place among the terms
            "form",
            "probe",  # where the attribute's first probe starts in a source's row
            "probes",  # how many there are. One that starts with NaN is unused, and so are all for a blank
            "width",  # the numbers in one
            "column",  # its first column in a block
            "word",  # its word in a block
            "status",  # the word with VALUE, BLANK and NEUTRAL, or -1 where all targets hold a value
            "status_shift",
            "products",  # its place among the sparse attributes, or among the bounds worked out ahead (else -1)
            "swept",  # whether a sweep can tighten its bounds: see products.py
            "first",  # where its targets start in their pool
            "length",  # of a dense vector, or the number of a tree's nodes
            "flag",  # ANCESTORS: no cost below the source. OVERLAP: sets. DIRECTIONS: float32. INTERVALS: gap
        )
    ]
    + [(name, np.float64) for name in ("weight", "leniency", "limit", "scale")]
    + [(name, np.float64) for name in ("source", "target", "product")]  # of a Ratio
    + [(name, np.float64) for name in ("low", "high", "period")],  # of Intervals
    align=True,
)
"""One attribute."""
Slot = Any


def uniform(values: np.ndarray, kind: Any) -> np.ndarray:
    """Numba would compile a function anew for an array that is strided or read-only."""
    return np.require(values, kind, ["C", "W"])


def aligned(shape: tuple[int, ...], kind: type) -> np.ndarray:
    """Zeros on cache lines of their own, so that no load of lanes straddles two, and no two threads write to one."""
    size = math.prod(shape)
    room: np.ndarray = np.zeros(size + 256 // np.dtype(kind).itemsize, kind)
    return room[-room.ctypes.data % 128 // room.itemsize :][:size].reshape(shape)


class Shape(NamedTuple):
    """A tree of blocks: the nodes, with the root first and every node before its children, then the leaves.

    A place is a lane of a block: block × LANES + lane.
    """

    nodes: int
    levels: int
    children: np.ndarray
    """The block in each lane of each node."""
    above: np.ndarray
    """Each block's place in `children`, or −1 for the root."""
    sizes: np.ndarray
    """Each block's lanes in use."""
    places: np.ndarray
    """Each target's place."""


class Bags(NamedTuple):
    """Lists of terms with weights. Bag i runs from `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    terms: np.ndarray
    weights: np.ndarray


class Pool:
    """Lays arrays end to end, so that the compiled code has one signature whatever the attributes."""

    def __init__(self, kind: type = np.float64) -> None:
        self.parts: list[np.ndarray] = []
        self.kind = kind
        self.size = 0

    def add(self, values: np.ndarray) -> int:
        """Returns where they start."""
        self.parts.append(values.ravel())
        self.size += values.size
        return self.size - values.size

    def joined(self) -> np.ndarray:
        """Read-only, as Arrow's own memory is, so that one large part needs no copy."""
        parts = self.parts or [np.empty(0)]
        whole: np.ndarray = np.require(parts[0] if len(parts) == 1 else np.concatenate(parts), self.kind, "C").view()
        whole.flags.writeable = False
        return whole


class Pools:
    """What has no fixed width, for the targets or for a batch of sources."""

    def __init__(self, weights: type = np.float64) -> None:
        self.numbers, self.floats = Pool(), Pool(np.float32)
        self.directions: list[np.ndarray] = []
        self._lengths, self._terms, self._weights = Pool(np.int64), Pool(np.int32), Pool(weights)

    def add_bags(self, starts: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> int:
        """Returns the number of the first."""
        self._terms.add(terms)
        self._weights.add(weights)
        return self._lengths.add(np.diff(starts))

    def bags(self) -> Bags:
        return Bags(starts_of(self._lengths.joined()), self._terms.joined(), self._weights.joined())


class Layout(Pools):
    """The targets: a value for each in every column, word and guide."""

    def __init__(self, rows: int, power: float, sort: bool) -> None:
        super().__init__()
        self.power, self.sort = power, sort
        self.columns = [np.arange(rows, dtype=float)]  # a node's least row settles ties
        self.words: list[np.ndarray] = []
        self.guides: list[tuple[np.ndarray, int, float, float]] = []
        self.term_columns, self.term_steps = Pool(np.int64), Pool()
        self.common: list[tuple[np.ndarray, bool]] = []
        """For each common term: its weight in each target, and whether a node keeps the least and not the greatest."""
        self.products = 0
        self.rare = Pools(np.uint8)
        """Each sparse attribute's targets in turn, with all their terms but the commonest."""
        self._free_bits: list[int] = []
        self.blank: np.ndarray | None = None
        """The blanks of the attribute that is being laid out."""
        self.gain = 1.0
        """What a distance of 1 in that attribute is worth to the search."""

    def _blanked(self, values: np.ndarray) -> np.ndarray:
        return values if self.blank is None else np.where(self.blank, np.nan, values)

    def add_columns(self, *columns: np.ndarray) -> int:
        """Numbers, of which each node keeps the least and the greatest. Returns the place of the first."""
        self.columns += map(self._blanked, columns)
        return len(self.columns) - len(columns)

    def add_bits(self, bits: np.ndarray, width: int) -> tuple[int, int]:
        """Bits, of which each node keeps all. Returns their word and their shift in it."""
        word = next((word for word, free in enumerate(self._free_bits) if free >= width), len(self.words))
        if word == len(self.words):
            self.words.append(np.zeros(len(bits), np.uint64))
            self._free_bits.append(WORD)
        shift = WORD - self._free_bits[word]
        self.words[word] |= bits << np.uint64(shift)
        self._free_bits[word] -= width
        return word, shift

    def add_words(self, words: list[np.ndarray]) -> int:
        """Whole words of bits, one after the other. Returns the first."""
        self.words += words
        self._free_bits += [0] * len(words)
        return len(self.words) - len(words)

    def add_guide(self, values: np.ndarray, kind: int, distance: float = 1) -> None:
        """Values to split the tree by, with the distance that one unit or one step of them makes."""
        if self.sort:
            values = values.view(np.float64) if kind >= ONE_OF else self._blanked(values)
            self.guides.append((values, kind, self.gain, distance))
