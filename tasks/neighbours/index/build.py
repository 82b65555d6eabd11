"""Builds the tree of targets from the attributes' forms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearkin.tasks.common.inverted import Sparse, invert
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.index import split
from nearkin.tasks.neighbours.index.arrays import Targets
from nearkin.tasks.neighbours.index.fill import Filler
from nearkin.tasks.neighbours.index.forms import Form
from nearkin.tasks.neighbours.index.layout import (
    BITS,
    BLANK,
    LANES,
    NEUTRAL,
    ONE_OF,
    SLOT,
    VALUE,
    WORD,
    Layout,
    Shape,
    Slot,
    aligned,
    uniform,
)
from nearkin.tasks.neighbours.index.widen import widen


@dataclass
class Term:
    """One attribute of the targets, with the options that any form can have."""

    form: Form
    weight: float
    leniency: float
    limit: float
    """A greater distance drops the pair. If it is finite, so does a blank target."""
    skips_blanks: bool
    blank: np.ndarray | None
    neutral: np.ndarray | None
    """The targets that leave the attribute out for a neutral source."""


def build(
    terms: Sequence[Term], rows: np.ndarray, order: np.ndarray, power: float, threads: int, sort: bool
) -> Targets:
    """Targets that no guide tells apart keep their `order`."""
    layout, slots = Layout(len(rows), power, sort), np.zeros(len(terms), SLOT)
    slots["term"] = range(len(terms))
    for term, slot in zip(terms, slots, strict=True):
        _lay_out(term, layout, slot, sum(other.weight for other in terms))
    shape = _sorted(layout, order, threads)

    cells, words, common = _filled(layout, shape, threads)
    rare = layout.rare.bags()
    postings = Sparse(rare.starts, np.empty(0, np.int32), np.empty(0, np.uint8))
    if layout.products:
        postings = invert(Sparse(*rare), layout.term_columns.size)
        postings.columns[:] = np.tile(shape.places, layout.products)[postings.columns]

    return Targets(
        shape=shape,
        cells=cells.ravel(),
        cell_stride=cells[0].size,
        words=words.ravel(),
        word_stride=words[0].size,
        numbers=layout.numbers.joined(),
        floats=layout.floats.joined(),
        bags=layout.bags(),
        common=common.ravel(),
        term_columns=layout.term_columns.joined(),
        term_steps=layout.term_steps.joined(),
        postings=postings,
        rows=uniform(rows, np.int32),
        slots=slots,
        packs=slots[:0],
        sweepable=bool(slots["swept"].any()),
    )


def _filled(layout: Layout, shape: Shape, threads: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns, words and common terms of every block. In the columns the nodes come twice: least, then greatest."""
    blocks, filler = len(shape.sizes), Filler(shape)
    cells = aligned((blocks + shape.nodes, len(layout.columns), LANES), np.float64)
    words = aligned((blocks, len(layout.words), LANES), np.uint64)
    common = aligned((len(layout.common), blocks, LANES), np.uint8)

    def fill_column(i: int) -> None:
        lanes = filler.leaves(layout.columns[i].astype(float, copy=False), np.nan)
        cells[blocks:, i] = filler.summarise(lanes, np.fmax, -np.inf)
        filler.summarise(lanes, np.fmin, np.inf)
        cells[:blocks, i] = lanes

    def fill_word(i: int) -> None:
        lanes = filler.leaves(layout.words[i], 0)
        filler.summarise(lanes, np.bitwise_or, 0)
        words[:, i] = lanes

    def fill_common(i: int) -> None:
        weights, keeps_least = layout.common[i]
        reduction, unused = (np.minimum, 255) if keeps_least else (np.maximum, 0)
        common[i] = filler.leaves(weights, unused)
        filler.summarise(common[i], reduction, unused)

    fills = {fill_column: len(layout.columns), fill_word: len(layout.words), fill_common: len(layout.common)}
    for fill, count in fills.items():
        in_parallel(fill, range(count), threads if blocks > 1000 else 1)
    return cells, words, common


def _lay_out(term: Term, layout: Layout, slot: Slot, all_weights: float) -> None:
    slot["form"], slot["status"] = term.form.code, -1
    slot["weight"], slot["leniency"], slot["limit"] = term.weight, term.leniency, term.limit
    layout.blank, layout.gain = term.blank, term.weight / max(term.leniency, 0.5) ** layout.power
    if term.limit < 1:  # a rule prunes more than any weight
        layout.gain += all_weights / max(term.limit, 0.25) ** layout.power
    term.form.lay_out(layout, slot)

    # A blank has no bit, and so costs 1 by itself.
    plain_blanks = term.form.code == BITS and not term.skips_blanks and term.limit == np.inf
    if term.neutral is not None or (term.blank is not None and not plain_blanks):
        status = np.full(len(layout.columns[0]), VALUE, np.uint64)
        for marked, bit in [(term.neutral, NEUTRAL), (term.blank, BLANK)]:
            if marked is not None:
                status[marked] = bit
        slot["status"], slot["status_shift"] = layout.add_bits(status, 3)
        layout.add_guide(status, ONE_OF, 0.1 if term.skips_blanks else 0.5)


def _sorted(layout: Layout, order: np.ndarray, threads: int) -> Shape:
    values, shares = np.empty((len(layout.guides), len(order))), np.zeros((len(layout.guides), WORD))
    kinds, gains, distances = np.empty((3, len(layout.guides)))
    for place, guide in enumerate(sorted(layout.guides, key=lambda guide: -guide[2])):
        values[place], kinds[place], gains[place], distances[place] = guide
        if kinds[place] == ONE_OF:
            sample = values[place, :: len(order) // 1000 + 1].view(np.uint64)
            shares[place] = np.bincount(np.bitwise_count(sample - 1), minlength=WORD)[:WORD] / len(sample)
    layout.guides.clear()
    guides = split.Guides(values, kinds, gains, distances, shares, layout.power)
    return widen(split.split(guides, order, threads), order)
