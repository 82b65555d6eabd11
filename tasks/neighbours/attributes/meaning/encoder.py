"""Text, as the vectors that a sentence model gives it."""

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import Meaning
from nearkin.tasks.neighbours.attributes.free_text import FreeTextEncoder
from nearkin.tasks.neighbours.attributes.meaning.cache import EmbeddingCache
from nearkin.tasks.neighbours.attributes.meaning.files import ModelFiles, find_model
from nearkin.tasks.neighbours.attributes.meaning.model import load_model
from nearkin.tasks.neighbours.attributes.vector import CosineEncoder, as_lists
from nearkin.tasks.neighbours.attributes.words import distinct

TEXTS_AT_ONCE = 8192
"""The cache is written after so many, so that a run that is stopped keeps most of its work."""


class MeaningEncoder(FreeTextEncoder[Meaning], CosineEncoder[Meaning]):
    """Only `fit` and `encode` need the model. Ranking and `explain` work on the stored vectors."""

    macro, stretch = "meaning_distance", 2
    files: ModelFiles | None = None

    def fit(self, values: pa.Array) -> tuple[pa.Table, pa.Array]:
        files = self.files = find_model(self.spec.model)
        version = {"model": self.spec.model, "commit": files.commit or "", "sha256": files.sha256}
        state = pa.Table.from_pylist([version | {"length": load_model(files).length}])
        self.restore(state)
        features = self.encode(values)
        EmbeddingCache(files.sha256).drop_unused()
        return state, features

    def restore(self, state: pa.Table) -> None:
        [self.version] = state.to_pylist()
        self.length = self.version["length"]

    def encode(self, values: pa.Array) -> pa.Array:
        places, texts = distinct(values)
        vectors = np.zeros((len(texts), self.length), np.float32)
        for start in range(0, len(texts) - 1, TEXTS_AT_ONCE):
            stop = min(start + TEXTS_AT_ONCE, len(texts) - 1)  # the last text stands for the blanks
            self._embed(texts[start:stop], vectors[start:stop])
        return as_lists(vectors[places], (np.count_nonzero(vectors, axis=1) == 0)[places])

    def _embed(self, texts: list[str], out: np.ndarray) -> None:
        cache = EmbeddingCache(self.version["sha256"])
        unseen = []
        for row, vector in enumerate(cache.get(texts)):
            if vector is None:
                unseen.append(row)
            else:
                out[row] = vector
        if unseen:
            texts = [texts[row] for row in unseen]
            out[unseen] = vectors = load_model(self._same_model()).embed(texts, self.threads)
            cache.add(texts, vectors)

    def _same_model(self) -> ModelFiles:
        files = self.files or find_model(self.spec.model, self.version["commit"])
        if files.sha256 != self.version["sha256"]:
            raise JobError(f'The model "{self.spec.model}" has changed since the result was made. Run the job again.')
        self.files = files
        return files
