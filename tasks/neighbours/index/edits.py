"""Levenshtein distance by Myers's bit-parallel algorithm, for all of a leaf's targets at once or for one of them.

Myers keeps a column of the table of distances as two words: the rows where it rises, and those where it falls.
"""

import numpy as np

from nearkin.tasks.common.compiled import inlined
from nearkin.tasks.neighbours.index.lanes import Lanes, bit_count, converted, larger, load
from nearkin.tasks.neighbours.index.layout import CLASS_BITS, LANES, WORD


@inlined
def _myers(words: np.ndarray, start: int, classes: np.ndarray, kind: type) -> Lanes:
    """For targets whose letters fit the bits of `kind`. A letter matches where all five bits of its class do."""
    a, b, c, d, e = (
        converted(load(words, start), kind),
        converted(load(words, start + LANES), kind),
        converted(load(words, start + 2 * LANES), kind),
        converted(load(words, start + 3 * LANES), kind),
        converted(load(words, start + 4 * LANES), kind),
    )
    rises, falls = a | -1, a & 0
    for i in range(len(classes)):
        own = int(classes[i])
        unlike = (a ^ -(own & 1)) | (b ^ -(own >> 1 & 1)) | (c ^ -(own >> 2 & 1)) | (d ^ -(own >> 3 & 1))
        matches = ((unlike | (e ^ -(own >> 4))) ^ -1) | falls
        same = (((matches & rises) + rises) ^ rises) | matches
        ups, downs = (falls | ((same | rises) ^ -1)) << 1 | 1, (rises & same) << 1
        rises, falls = downs | ((same | ups) ^ -1), ups & same
    used = converted(load(words, start + CLASS_BITS * LANES), kind)
    return converted(bit_count(rises & used) + len(classes) - bit_count(falls & used), np.float64)


@inlined
def fewest_edits(words: np.ndarray, start: int, classes: np.ndarray, lengths: Lanes) -> Lanes:
    """A lower bound that knows only each letter's class, and each target's first WORD letters.

    From `start`, `words` has a bit for each letter of each target: one word for each bit of the class, then one of 1s.
    """
    if lengths > 32:
        return _myers(words, start, classes, np.uint64) - larger(lengths - WORD, 0.0)
    return _myers(words, start, classes, np.uint32)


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
