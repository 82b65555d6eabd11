"""Free text, as a bag of stemmed words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
import Stemmer

from nearkin.schemas.job.attributes import Text
from nearkin.tasks.neighbours.attributes.bags import BagEncoder
from nearkin.tasks.neighbours.attributes.words import fold
from nearkin.tasks.neighbours.index.sets import Ratio

# In scripts that put no space between words, each character is a word.
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]&&[\p{L}\p{N}]]"
_WORD = regex.compile(rf"{_UNSPACED}\p{{M}}*|(?:[[\p{{L}}\p{{N}}_]--{_UNSPACED}]\p{{M}}*)+", regex.VERSION1)


class TextEncoder(BagEncoder[Text]):
    nanoseconds = 250

    def __init__(self, name: str, spec: Text) -> None:
        super().__init__(name, spec)
        self.weighted = spec.measure != "jaccard"
        self.stem = list if spec.language == "none" else Stemmer.Stemmer(spec.language, 0).stemWords

    def pieces(self, values: pa.Array) -> pa.Array:
        return pc.ascii_split_whitespace(values)

    def terms_of(self, piece: str) -> list[str]:
        folded = fold(piece)
        return self.stem([folded] if folded.isascii() and folded.isalnum() else _WORD.findall(folded))

    def rarity(self, targets_with: np.ndarray, targets: int) -> np.ndarray:
        if self.spec.weighting == "count":
            return super().rarity(targets_with, targets)
        return np.log((1 + targets) / (1 + targets_with)) + 1

    def formula(self, source: str, target: str) -> str:
        return self.similarity("cosine" if self.spec.measure == "cosine" else "jaccard", source, target)

    def ratio(self) -> Ratio:
        return Ratio(source=1) if self.spec.measure == "cosine" else Ratio(source=1, target=1, product=-1)
