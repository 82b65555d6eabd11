"""Short strings, compared letter by letter."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.attributes import Spelling
from nearkin.schemas.tables import Check
from nearkin.tasks.common.arrays import starts_of, to_numpy
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.words import distinct
from nearkin.tasks.neighbours.index.sets import Sequences

# The work for a pair is the product of the two lengths.
MAX_LENGTH = 1_000


class SpellingEncoder(Encoder[Spelling]):
    macros = ("spelling",)
    stored = True  # DuckDB 1.x counts edits in bytes

    def checks(self) -> list[Check]:
        return [Check(_short, f"longer than {MAX_LENGTH:,} characters", f"Give {self.key} the type text.")]

    def encode(self, values: pa.Array) -> pa.Array:
        places, texts = distinct(values)
        return pa.array([self.fold(text) or None for text in texts], pa.string()).take(pa.array(places))

    def formula(self, source: str, target: str) -> str:
        return f"spelling_distance({source}, {target})"

    def form(self, targets: pa.Array) -> Sequences:
        return Sequences(*self.query_features(targets))

    def query_features(self, sources: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        texts = [text or "" for text in sources.to_pylist()]
        return starts_of(list(map(len, texts))), np.frombuffer("".join(texts).encode("utf-32-le"), np.int32)


def _short(values: pa.Array) -> pa.Array:
    return pa.array(to_numpy(pc.utf8_length(values)) <= MAX_LENGTH)
