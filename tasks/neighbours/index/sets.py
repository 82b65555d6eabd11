"""The general forms of distance that rest on shared codes or terms."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nearkin.tasks.common.arrays import ranges, starts_of
from nearkin.tasks.neighbours.index.forms import Form, Ratio
from nearkin.tasks.neighbours.index.layout import (
    AVOID,
    BITS,
    CLASS_BITS,
    ONE_OF,
    OVERLAP,
    SEQUENCES,
    SMOOTH,
    SOME_OF,
    WORD,
    Layout,
    Pools,
    Slot,
)

STEPS = 128
"""A term's weights are rounded up to so many steps of its greatest."""
DENSE_SHARE = 10
"""For a term that more than one target in this many has, a dense column is quicker than an inverted list."""


class Vectors(NamedTuple):
    """Sparse vectors, each with its terms in rising order."""

    starts: np.ndarray
    terms: np.ndarray
    weights: np.ndarray
    squares: np.ndarray
    """Each vector's squared length, which may count terms that are not listed."""

    def rows(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.squares)), np.diff(self.starts))

    def unit(self) -> Self:
        return self._replace(
            weights=self.weights / np.sqrt(self.squares)[self.rows()], squares=np.ones_like(self.squares)
        )


@dataclass
class Overlap(Form):
    """Sparse vectors: 1 − a Ratio or, with none, 1 where they share any term.

    The commonest terms are columns in the tree. The others go through an inverted index, whose lists are short.
    """

    vectors: Vectors
    terms: int
    ratio: Ratio | None
    sets: bool
    """Whether every weight is 1, the sources' too."""

    def __post_init__(self) -> None:
        self.code = OVERLAP if self.ratio else AVOID
        added = 0 if self.sets else np.diff(self.vectors.starts).max(initial=0)
        self.error = min(Form.error, 2.3e-16 * (2 + added)) if self.ratio else 0

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        starts, terms, weights, squares = self.vectors
        rows, counts = self.vectors.rows(), np.bincount(terms, minlength=self.terms)
        dense_only = counts > max(len(squares) // DENSE_SHARE, WORD)
        wanted = max(min(WORD, int((counts > len(squares) // 512).sum())), int(dense_only.sum()))
        column_of = np.full(self.terms, -1, np.int32)
        column_of[np.argsort(-counts, kind="stable")[:wanted]] = np.arange(wanted)
        greatest = np.zeros(self.terms)
        np.maximum.at(greatest, terms, weights)
        steps = np.ceil(weights / greatest[terms] * STEPS).astype(np.uint8)
        columns = column_of[terms]
        common, rare = np.flatnonzero(columns >= 0), np.flatnonzero(~dense_only[terms])
        dense = np.zeros((wanted, len(squares)), np.uint8)
        dense[columns[common], rows[common]] = steps[common]

        slot["column"], slot["products"], slot["flag"] = layout.add_columns(squares), layout.products, self.sets
        slot["source"], slot["target"], slot["product"] = self.ratio or Ratio()
        slot["scale"], slot["swept"] = np.sqrt(np.fmax.reduce(squares, initial=1)), wanted > 0
        self.first_term = layout.term_columns.add(np.where(column_of < 0, -1, column_of + len(layout.common)))
        layout.term_steps.add(greatest / STEPS)
        terms = terms + self.first_term if self.first_term else terms
        slot["first"] = layout.add_bags(starts, terms, weights)
        layout.rare.add_bags(np.searchsorted(rare, starts), terms[rare], steps[rare])
        layout.common += [(column, not self.ratio) for column in dense]
        layout.products += 1

        bits = np.zeros((len(squares), WORD // 8), np.uint8)
        bits[:, : -(-wanted // 8)] = np.packbits(dense[:WORD], axis=0, bitorder="little").T
        layout.add_guide(bits.view(np.uint64)[:, 0], SOME_OF, len(squares) / max(len(terms), len(squares)))

    def is_binary(self, queries: Vectors) -> bool:
        return not self.ratio

    def probes(self, queries: Vectors, pools: Pools) -> np.ndarray:
        first = pools.add_bags(queries.starts, queries.terms + self.first_term, queries.weights)
        return np.column_stack([first + np.arange(len(queries.squares)), queries.squares])


class Cosine(Overlap):
    """Sparse vectors of length 1, on both sides."""

    def __init__(self, vectors: Vectors, terms: int) -> None:
        super().__init__(vectors, terms, Ratio(source=1), sets=False)


class Sequences(Form):
    """Strings of codes, by edit distance. A probe is a bag of the codes with their classes, and their number."""

    code, error = SEQUENCES, 5e-16

    def __init__(self, starts: np.ndarray, codes: np.ndarray) -> None:
        self.starts, self.codes = starts, codes
        # The commonest letters each get a class, and the others share them, the rarest class first.
        counts = np.bincount(codes, minlength=1)
        turn, place = np.divmod(np.argsort(np.argsort(-counts, kind="stable")), 2**CLASS_BITS)
        self.classes = np.where(turn % 2, 2**CLASS_BITS - 1 - place, place)

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        lengths, classes = np.diff(self.starts), self.classes[self.codes]
        slot["column"], slot["products"] = layout.add_columns(lengths), -1
        slot["first"] = layout.add_bags(self.starts, self.codes, classes)
        early = np.zeros((len(lengths), WORD), np.uint8)
        kept = np.minimum(lengths, WORD)
        early[np.arange(WORD) < kept[:, None]] = classes[ranges(self.starts[:-1], kept)] + 2**CLASS_BITS
        planes = [np.packbits(early & (1 << bit), axis=1, bitorder="little") for bit in range(CLASS_BITS + 1)]
        slot["word"] = layout.add_words([plane.view(np.uint64)[:, 0] for plane in planes])
        layout.add_guide(np.log1p(lengths), SMOOTH, 3)

    def probes(self, queries: tuple[np.ndarray, np.ndarray], pools: Pools) -> np.ndarray:
        lengths, classes = np.diff(queries[0]), self.classes.take(queries[1], mode="clip")
        return np.column_stack([pools.add_bags(*queries, classes) + np.arange(len(lengths)), lengths])


def code_form(codes: np.ndarray, count: int) -> Form:
    """Codes from 0 to `count` − 1, or −1 for none.

    A source is a row of a lookup table: the (code, distance) pairs of the codes that are nearer than 1, padded with −1.
    """
    return FewCodes(codes, count) if count <= WORD else ManyCodes(codes, count)


@dataclass
class FewCodes(Form):
    """A bit for each code."""

    code, error = BITS, 0
    codes: np.ndarray
    count: int

    def lay_out(self, layout: Layout, slot: Slot) -> None:
        bits = np.append(np.uint64(1) << np.arange(self.count, dtype=np.uint64), np.uint64(0))
        held = bits.take(self.codes)
        slot["word"], shift = layout.add_bits(held, max(self.count, 1))
        self.masks = (bits << np.uint64(shift)).astype(float)  # a double holds a single bit exactly
        layout.add_guide(held, ONE_OF)

    def probes(self, queries: np.ndarray, pools: Pools) -> np.ndarray:
        queries[..., 0] = self.masks.take(queries[..., 0].astype(int))
        queries[:, 1:, 0][queries[:, 1:, 0] == 0] = np.nan
        return queries

    def is_binary(self, queries: np.ndarray) -> bool:
        return _only_equal_codes(queries)


class ManyCodes(Overlap):
    """A target is a vector with one term, and a source weighs each code by its nearness."""

    def __init__(self, codes: np.ndarray, count: int) -> None:
        given = codes >= 0
        vectors = Vectors(starts_of(given), codes[given], np.ones(given.sum()), np.ones(len(codes)))
        super().__init__(vectors, count, Ratio(source=1), sets=False)

    def probes(self, queries: np.ndarray, pools: Pools) -> np.ndarray:  # type: ignore[override]
        queries = np.take_along_axis(queries, np.argsort(queries[..., :1], axis=1), axis=1)
        listed = queries[..., 0] >= 0
        codes, distances = queries[listed].T
        vectors = Vectors(starts_of(listed.sum(axis=1)), codes.astype(int), 1 - distances, np.ones(len(queries)))
        return super().probes(vectors, pools)

    def is_binary(self, queries: np.ndarray) -> bool:  # type: ignore[override]
        return _only_equal_codes(queries)


def _only_equal_codes(lookup: np.ndarray) -> bool:
    return bool((lookup[..., 1] <= 0).all())
