"""`map`: turns each source value into a list of features, of which the nearest counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.errors import JobError
from nearkin.schemas.tables import Check, ColumnSpec
from nearkin.tasks.common.arrays import nulls, ranges, starts_of, to_numpy
from nearkin.tasks.ingest import read_values
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.words import Vocabulary, casefolded


class Mapping:
    """A key that is a number, date or boolean like its column is found by value, and any other as a word."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        keys = list(encoder.spec.map)
        self.words = Vocabulary(map(casefolded, keys))
        self.is_typed = encoder.kind not in ("text", "list")
        self.typed_keys = read_values(pa.array(keys, pa.string()), encoder.kind)
        self.word_keys = [key for key, untyped in zip(keys, nulls(self.typed_keys), strict=True) if untyped]
        if len(self.words) < len(keys) or len(self.typed_keys.drop_null().unique()) + len(self.word_keys) < len(keys):
            raise JobError(f"{encoder.key}.map has a blank or repeated key (spelling aside). List each once.")

    def values(self) -> pa.Array:
        """All that the keys turn into. Raises a JobError if one is no value of the attribute's type."""
        return self.encoder.job_values("map", [value for values in self.encoder.spec.map.values() for value in values])

    def needs(self, plain: ColumnSpec) -> list[ColumnSpec]:
        if not self.is_typed:
            return [replace(plain, checks=list(map(self._unless_mapped, plain.checks)))]
        # The column is read twice, so that its numbers and dates are still read in the table's own format.
        as_words = [replace(plain, kind="text")] if self.word_keys else []
        return [replace(plain, blanks=[*plain.blanks, *self.word_keys]), *as_words]

    def _unless_mapped(self, check: Check) -> Check:
        def passes(values: pa.Array) -> pa.Array:
            return pa.array((self._keys_of([values]) >= 0) | to_numpy(check.passes(values), True))

        return replace(check, passes=passes)

    def _keys_of(self, columns: Sequence[pa.Array]) -> np.ndarray:
        """Each row's place among the keys, or a negative number."""
        values = columns[0]
        if self.is_typed:
            as_words = self.words.encode(columns[1]) if self.word_keys else -1
            return np.where(nulls(values), as_words, to_numpy(pc.index_in(values, self.typed_keys), -1))
        if pa.types.is_nested(values.type):
            values = pc.binary_join(values.cast(pa.list_(pa.string())), self.encoder.spec.separator)
        return self.words.encode(values)

    def encode(self, columns: Sequence[pa.Array]) -> pa.Array:
        columns = [self.encoder.combine(columns[:1]), *columns[1:]]
        keys, own, mapped = self._keys_of(columns), self.encoder.encode(columns[0]), self.encoder.encode(self.values())
        if mapped.null_count:
            raise JobError(f"{self.encoder.key}.map turns a value into a blank. Use missing_value for that.")
        sizes = np.array(list(map(len, self.encoder.spec.map.values())))
        lengths = np.where(keys >= 0, sizes.take(keys, mode="clip"), ~nulls(own))
        firsts = np.where(keys >= 0, len(own) + starts_of(sizes).take(keys, mode="clip"), np.arange(len(own)))
        features = pa.concat_arrays([own, mapped]).take(pa.array(ranges(firsts, lengths)))
        return pa.LargeListArray.from_arrays(pa.array(starts_of(lengths)), features, mask=pa.array(lengths == 0))
