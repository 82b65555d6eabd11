"""Levenshtein distance by Myers's bit-parallel algorithm: for one target, for a leaf, or for all leaves and a batch.

Myers keeps a column of the table of distances as two words: the rows where it rises, and those where it falls.

For whole leaves it gives a lower bound, which knows only each letter's class and each target's first WORD letters. From
some start, `words` has a bit for each letter of each target: one word for each bit of the class, then one of 1s.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index.lanes import Lanes, bit_count, converted, load
from nearkin.tasks.neighbours.index.layout import CLASS_BITS, LANES, WORD

Column = tuple[Lanes, Lanes]


@inlined
def letters_of(words: np.ndarray, start: int, own: int, kind: type) -> Lanes:
    """The letters of the class `own`, for targets whose letters fit the bits of `kind`."""
    unlike = converted(load(words, start), kind) ^ -(own & 1)
    for bit in range(1, CLASS_BITS):
        unlike = unlike | (converted(load(words, start + bit * LANES), kind) ^ -(own >> bit & 1))
    return unlike ^ -1


@inlined
def first_column(any_lanes: Lanes) -> Column:
    return any_lanes | -1, any_lanes & 0


@inlined
def next_column(column: Column, letters: Lanes) -> Column:
    rises, falls = column
    matches = letters | falls
    same = (((matches & rises) + rises) ^ rises) | matches
    no_ups, downs = ((same | rises) & (falls ^ -1)) << 1, (rises & same) << 1
    return downs | (no_ups & (same ^ -1)), same & (no_ups ^ -1)


@inlined
def last_row(words: np.ndarray, start: int, column: Column, columns: int, kind: type) -> Lanes:
    used = converted(load(words, start + CLASS_BITS * LANES), kind)
    return converted(bit_count(column[0] & used) + columns - bit_count(column[1] & used), np.uint16)


@inlined
def _myers(words: np.ndarray, start: int, classes: np.ndarray, kind: type) -> Lanes:
    column = first_column(converted(load(words, start), kind))
    for i in range(len(classes)):
        column = next_column(column, letters_of(words, start, int(classes[i]), kind))
    return last_row(words, start, column, len(classes), kind)


@inlined
def fewest_edits(words: np.ndarray, start: int, classes: np.ndarray, lengths: Lanes) -> Lanes:
    """From a source, as the classes of its letters, to each target of a leaf."""
    return _myers(words, start, classes, np.uint64) if lengths > 32 else _myers(words, start, classes, np.uint32)


@inlined
def edits(own: np.ndarray, other: np.ndarray, letters: np.ndarray, carries: np.ndarray) -> int:
    """The distance itself, WORD letters of `own` at a time. `letters` is all 0 before and after."""
    for j in range(len(other)):
        carries[j] = 1
    for start in range(0, len(own), WORD):
        size = min(WORD, len(own) - start)
        for i in range(size):
            letters[own[start + i]] |= 1 << i
        rises, falls, top = -1, 0, size - 1
        for j in range(len(other)):
            matches, carry = letters[other[j]], carries[j]
            vertical, matches = matches | falls, matches | (carry < 0)
            horizontal = ((np.int64(np.uint64(matches & rises) + np.uint64(rises))) ^ rises) | matches
            ups, downs = falls | ~(horizontal | rises), rises & horizontal
            carries[j] = (ups >> top & 1) - (downs >> top & 1)
            ups, downs = ups << 1 | (carry > 0), downs << 1 | (carry < 0)
            rises, falls = downs | ~(vertical | ups), ups & vertical
        for i in range(size):
            letters[own[start + i]] = 0
    count = len(own)
    for j in range(len(other)):
        count += carries[j]
    return count
