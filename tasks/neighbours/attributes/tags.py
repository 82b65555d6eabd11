"""Sets of tags, from a list column or from text with a separator."""

from functools import partial
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.job.attributes import Tags
from nearkin.schemas.tables import Check
from nearkin.tasks.common.arrays import from_lists, to_lists
from nearkin.tasks.ingest import read_values
from nearkin.tasks.ingest.parsing.lists import CUT_SHORT, NESTED, split_lists
from nearkin.tasks.neighbours.attributes.bags import BagEncoder
from nearkin.tasks.neighbours.attributes.words import fold, path_parts
from nearkin.tasks.neighbours.index.forms import Ratio

_RATIOS = {
    "jaccard": Ratio(source=1, target=1, product=-1),
    "dice": Ratio(source=0.5, target=0.5),
    "coverage": Ratio(source=1),
    "avoid": None,
}


def _unlike(pattern: str, values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type):
        return values.is_valid()
    return pc.invert(pc.match_substring_regex(values, pattern))


class TagsEncoder(BagEncoder[Tags]):
    kind = "list"

    def checks(self) -> list[Check]:
        shortened = "The list was shortened when it was printed or saved. Save it whole."
        return [
            Check(partial(_unlike, CUT_SHORT), "cut short", shortened),
            Check(partial(_unlike, NESTED), "lists of lists", "Give each row one list of tags."),
        ]

    def pieces(self, values: pa.Array) -> pa.Array:
        if not pa.types.is_nested(values.type):
            values = self.split(values)
        starts, tags = from_lists(values)
        return to_lists(starts, read_values(tags, "text", self.spec.missing_value))

    def split(self, texts: pa.Array) -> pa.Array:
        return split_lists(texts, self.spec.separator)

    def terms_of(self, pieces: pa.Array) -> pa.Array:
        return pa.array(map(self._tags_in, pieces.to_pylist()), pa.list_(pa.string()))

    def _tags_in(self, piece: str) -> list[str]:
        if separator := self.spec.path_separator:
            return list(accumulate(path_parts(piece, separator), lambda path, part: path + separator + part))
        return [tag] if (tag := fold(piece)) else []

    def formula(self, source: str, target: str) -> str:
        avoids = self.spec.measure == "avoid"
        return f"avoid_distance({source}, {target})" if avoids else super().formula(source, target)

    def formula_of_sums(self, xy: str, xx: str, yy: str) -> str:
        if self.spec.measure == "avoid":
            return f"any_shared({xy})"
        if self.spec.coverage_of == "target":
            xx, yy = yy, xx
        return f"unlike({self.spec.measure}_similarity({xy}, {xx}, {yy}))"

    def ratio(self) -> Ratio | None:
        return Ratio(target=1) if self.spec.coverage_of == "target" else _RATIOS[self.spec.measure]
