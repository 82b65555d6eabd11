"""Compares category values, levels, path parts and tags the way people mean them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa

from nearkin.tasks.common.arrays import encoded

UNKNOWN, BLANK = -1, -2
_BOOLEANS = dict.fromkeys(["yes", "y", "t"], "true") | dict.fromkeys(["no", "n", "f"], "false")
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")


def casefolded(text: str) -> str:
    if text.isascii():
        return text.lower().strip()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).strip()


def fold(text: str) -> str:
    """Casefolded, and with one i: Turkish pairs İ with i and I with ı, so DİYARBAKIR is Diyarbakır."""
    return text.lower().strip() if text.isascii() else casefolded(text).replace("i\u0307", "i").replace("ı", "i")


def path_parts(path: str, separator: str, fold: Callable[[str], str] = fold) -> tuple[str, ...]:
    return tuple(filter(None, map(fold, path.split(separator))))


def distinct(values: pa.Array) -> tuple[np.ndarray, list[str]]:
    """The distinct texts, which is all that Python needs to look at, and each value's place among them.

    A null is the empty text, which comes last.
    """
    places, texts = encoded(values)
    return places, [*texts.to_pylist(), ""]


def coded(codes: np.ndarray) -> pa.Array:
    return pa.array(codes, mask=codes == BLANK)


def _as_typed(word: str) -> str:
    """How a word is spelled once its column has been read as booleans or numbers."""
    return _BOOLEANS.get(word) or (whole[1] if (whole := _WHOLE.fullmatch(word)) else fold(word))


class Vocabulary:
    """Numbers folded words in the order given. Words that are only casefolded keep İ apart from i, where both occur."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.codes = {word: code for code, word in enumerate(dict.fromkeys(filter(None, words)))}

    def __len__(self) -> int:
        return len(self.codes)

    def words(self) -> pa.Array:
        return pa.array(list(self.codes), pa.string())

    @cached_property
    def _typed(self) -> dict[str, int]:
        return {typed: code for word, code in self.codes.items() if (typed := _as_typed(word)) != word}

    def code(self, word: str) -> int:
        """`no` finds `false` and `2.0` finds `2`, or the reverse, as a table may have been typed on its way in."""
        if (code := self.codes.get(word)) is not None:
            return code
        return self._typed.get(fold(word), self.codes.get(_as_typed(word), UNKNOWN)) if word else BLANK

    def encode(self, values: pa.Array) -> np.ndarray:
        places, texts = distinct(values)
        return np.array([self.code(casefolded(text)) for text in texts], np.int32)[places]

    def knows(self, values: pa.Array) -> pa.Array:
        return pa.array(self.encode(values) != UNKNOWN)
