"""Writes the targets into the tree's leaves, and what each node may contain into the nodes."""

import numpy as np

from nearkin.tasks.common.compiled import compiled
from nearkin.tasks.neighbours.index.lanes import greatest, larger, least, load, smaller
from nearkin.tasks.neighbours.index.layout import LANES, Bags
from nearkin.tasks.neighbours.index.split import Shape


@compiled
def fill_column(shape: Shape, values: np.ndarray, cells: np.ndarray, column: int) -> None:
    """Writes one column of every block. After all blocks come the nodes again, with the greatest values."""
    blocks, flat = len(shape.sizes), cells.reshape(-1)
    for block in range(blocks - 1, -1, -1):
        leaf, high = block >= shape.nodes, block if block >= shape.nodes else blocks + block
        for lane in range(0 if leaf else shape.sizes[block], LANES):
            used = lane < shape.sizes[block]
            value = values[shape.order[shape.firsts[block] + lane]] if used else np.nan
            cells[block, column, lane] = cells[high, column, lane] = value
        if block:
            parent, lane = divmod(shape.above[block], LANES)
            lows, highs = (
                load(flat, (block * cells.shape[1] + column) * LANES),
                load(flat, (high * cells.shape[1] + column) * LANES),
            )
            cells[parent, column, lane] = least(smaller(lows, np.inf))
            cells[blocks + parent, column, lane] = greatest(larger(highs, -np.inf))


@compiled
def fill_word(shape: Shape, values: np.ndarray, words: np.ndarray, word: int) -> None:
    for block in range(len(shape.sizes) - 1, 0, -1):
        held = np.uint64(0)
        for lane in range(shape.sizes[block]):
            if block >= shape.nodes:
                words[block, word, lane] = values[shape.order[shape.firsts[block] + lane]]
            held |= words[block, word, lane]
        words[shape.above[block] // LANES, word, shape.above[block] % LANES] = held


@compiled
def places_of(shape: Shape) -> np.ndarray:
    """Where each row is: its leaf × LANES + its lane."""
    places = np.empty(len(shape.order), np.int32)
    for block in range(shape.nodes, len(shape.sizes)):
        for lane in range(shape.sizes[block]):
            places[shape.order[shape.firsts[block] + lane]] = block * LANES + lane
    return places


@compiled
def fill_common(shape: Shape, bags: Bags, places: np.ndarray, common: np.ndarray) -> None:
    """The bags are those of each sparse attribute's targets in turn."""
    for bag in range(len(bags.starts) - 1):
        for entry in range(bags.starts[bag], bags.starts[bag + 1]):
            place, column, steps = np.int64(places[bag % len(places)]), bags.terms[entry], bags.weights[entry]
            while place >= 0 and common[column, place] < steps:
                common[column, place] = steps
                place = shape.above[place // LANES]
