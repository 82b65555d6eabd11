"""Levenshtein distance by Myers's bit-parallel algorithm, for all of a leaf's targets at once or for one of them.

Myers keeps a column of the table of distances as two words: the rows where it rises, and those where it falls.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index.lanes import Lanes, bit_count, broadcast, converted, larger, load
from nearkin.tasks.neighbours.index.layout import LANES, LETTER_CLASSES, WORD


@inlined
def fewest_edits(words: np.ndarray, start: int, classes: np.ndarray, lengths: Lanes) -> Lanes:
    """A lower bound that knows only each letter's class, and each target's first WORD letters.

    From `start`, `words` has each target's places of each class, and then all its places.
    """
    rises, falls = broadcast(~np.uint64(0)), broadcast(np.uint64(0))
    for i in range(len(classes)):
        matches = load(words, start + int(classes[i]) * LANES) | falls
        same = (((matches & rises) + rises) ^ rises) | matches
        ups, downs = (falls | ((same | rises) ^ -1)) << 1 | 1, (rises & same) << 1
        rises, falls = downs | ((same | ups) ^ -1), ups & same
    used = load(words, start + LETTER_CLASSES * LANES)
    edits = converted(bit_count(rises & used) + len(classes) - bit_count(falls & used), np.float64)
    return edits - larger(lengths - WORD, 0.0)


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
