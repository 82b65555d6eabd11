"""Builds the tree of targets from the attributes' forms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearkin.tasks.common.inverted import Sparse, invert
from nearkin.tasks.common.threads import in_parallel
from nearkin.tasks.neighbours.index import dense, fill, split
from nearkin.tasks.neighbours.index.arrays import Targets, aligned
from nearkin.tasks.neighbours.index.forms import Form
from nearkin.tasks.neighbours.index.layout import (
    BITS,
    BLANK,
    LANES,
    NEUTRAL,
    ONE_OF,
    SLOT,
    VALUE,
    Layout,
    Slot,
    uniform,
)
from nearkin.tasks.neighbours.index.sets import WORD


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
    terms: Sequence[Term], rows: np.ndarray, power: float, threads: int, sort: bool
) -> tuple[Targets, list[np.ndarray]]:
    """The targets, and the packed vectors of each attribute that has dense ones."""
    layout, slots = Layout(len(rows), power, sort), np.zeros(len(terms), SLOT)
    slots["term"] = range(len(terms))
    for term, slot in zip(terms, slots, strict=True):
        _lay_out(term, layout, slot, sum(other.weight for other in terms))
    shape = _sorted(layout, threads)

    blocks = len(shape.sizes)
    cells = aligned((blocks + shape.nodes, len(layout.columns), LANES), np.float64)
    words = aligned((blocks, len(layout.words), LANES), np.uint64)
    fills = [(fill.fill_column, column, cells, i) for i, column in enumerate(layout.columns)]
    fills += [(fill.fill_word, word, words, i) for i, word in enumerate(layout.words)]
    in_parallel(lambda job: job[0](shape, uniform(job[1], job[2].dtype), *job[2:]), fills, threads)

    common, postings = aligned((layout.common_columns, blocks * LANES), np.uint8), Sparse(*layout.rare.bags())
    if layout.products:
        places = fill.places_of(shape)
        fill.fill_common(shape, layout.common.bags(), places, common)
        postings = invert(postings, layout.term_columns.size)
        postings.columns[:] = places[postings.columns % len(places)]

    targets = Targets(
        shape=shape,
        cells=cells.ravel(),
        cell_stride=cells[0].size,
        words=words.ravel(),
        word_stride=words[0].size,
        numbers=layout.numbers.joined(),
        bags=layout.bags(),
        common=common.ravel(),
        term_columns=layout.term_columns.joined(),
        term_steps=layout.term_steps.joined(),
        postings=postings,
        rows=uniform(rows, np.int32),
        slots=slots,
        packs=slots[:0],
    )
    return targets, [dense.pack(unit, fill.places_of(shape), LANES, blocks) for unit in layout.directions]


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


def _sorted(layout: Layout, threads: int) -> split.Shape:
    order = np.arange(len(layout.columns[0]), dtype=np.int32)
    values, shares = np.empty((len(layout.guides), len(order))), np.zeros((len(layout.guides), WORD))
    kinds, gains, distances = np.empty((3, len(layout.guides)))
    for place, guide in enumerate(sorted(layout.guides, key=lambda guide: -guide[2])):
        values[place], kinds[place], gains[place], distances[place] = guide
        if kinds[place] == ONE_OF:
            sample = values[place, :: len(order) // 1000 + 1].view(np.uint64)
            shares[place] = np.bincount(np.bitwise_count(sample - 1), minlength=WORD)[:WORD] / len(sample)
    layout.guides.clear()
    guides = split.Guides(values, kinds, gains, distances, shares, layout.power)
    return split.widen(split.split(guides, order, threads), order)
