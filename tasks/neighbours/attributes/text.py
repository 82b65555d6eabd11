"""Free text, as a bag of stemmed words or of runs of three characters."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from nearkin.schemas.job.attributes import Text
from nearkin.tasks.common.arrays import encoded, from_lists, to_lists
from nearkin.tasks.neighbours.attributes.bags import BagEncoder
from nearkin.tasks.neighbours.attributes.free_text import FreeTextEncoder
from nearkin.tasks.neighbours.attributes.tokens import trigrams, words
from nearkin.tasks.neighbours.index.forms import Ratio


class TextEncoder(FreeTextEncoder[Text], BagEncoder[Text]):
    def __init__(self, name: str, spec: Text) -> None:
        super().__init__(name, spec)
        self.weighted = spec.measure != "jaccard"
        self.stem = list if spec.language == "none" else Stemmer.Stemmer(spec.language, 0).stemWords

    def pieces(self, values: pa.Array) -> pa.Array:
        return pc.ascii_split_whitespace(values)

    def terms_of(self, pieces: pa.Array) -> pa.Array:
        if self.spec.tokens == "characters":
            return trigrams(pieces, self.spec.language)
        starts, found = from_lists(self.words_of(pieces))
        places, spellings = encoded(found)
        return to_lists(starts, pa.array(self.stem(spellings.to_pylist()), pa.string()).take(places))

    def words_of(self, pieces: pa.Array) -> pa.Array:
        return words(pieces, self.spec.language)

    def idf(self, targets_with: np.ndarray, targets: int) -> np.ndarray:
        if self.spec.weighting == "count":
            return super().idf(targets_with, targets)
        return np.log((1 + targets) / (1 + targets_with)) + 1

    def tf(self, counts: np.ndarray) -> np.ndarray:
        return 1 + np.log(counts) if self.spec.weighting == "log_tfidf" else counts

    def formula_of_sums(self, xy: str, xx: str, yy: str) -> str:
        return f"unlike({'cosine' if self.spec.measure == 'cosine' else 'jaccard'}_similarity({xy}, {xx}, {yy}))"

    def ratio(self) -> Ratio:
        return Ratio(source=1, target=1, product=-1)
