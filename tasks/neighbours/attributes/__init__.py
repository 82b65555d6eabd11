"""One module for each attribute type: its checks, preparation, macro and form in the search."""

import pyarrow as pa

from nearkin.schemas.job.attributes import AttributeOptions
from nearkin.tasks.neighbours.attributes import format_1
from nearkin.tasks.neighbours.attributes.base import Encoder
from nearkin.tasks.neighbours.attributes.boolean import BooleanEncoder
from nearkin.tasks.neighbours.attributes.categorical import CategoricalEncoder
from nearkin.tasks.neighbours.attributes.hierarchy import HierarchyEncoder
from nearkin.tasks.neighbours.attributes.interval import IntervalEncoder
from nearkin.tasks.neighbours.attributes.location import LocationEncoder
from nearkin.tasks.neighbours.attributes.meaning.encoder import MeaningEncoder
from nearkin.tasks.neighbours.attributes.numeric import NumericEncoder
from nearkin.tasks.neighbours.attributes.ordinal import OrdinalEncoder
from nearkin.tasks.neighbours.attributes.spelling import SpellingEncoder
from nearkin.tasks.neighbours.attributes.tags import TagsEncoder
from nearkin.tasks.neighbours.attributes.text import TextEncoder
from nearkin.tasks.neighbours.attributes.vector import VectorEncoder

ENCODERS: dict[str, type[Encoder]] = {
    "numeric": NumericEncoder,
    "date": NumericEncoder,
    "ordinal": OrdinalEncoder,
    "categorical": CategoricalEncoder,
    "boolean": BooleanEncoder,
    "hierarchy": HierarchyEncoder,
    "tags": TagsEncoder,
    "text": TextEncoder,
    "meaning": MeaningEncoder,
    "vector": VectorEncoder,
    "spelling": SpellingEncoder,
    "location": LocationEncoder,
    "interval": IntervalEncoder,
}


def encoder_for(name: str, spec: AttributeOptions, state: pa.Table | None = None) -> Encoder:
    """The encoder of the attribute's type or, given a state that an earlier release stored, the one that made it."""
    encoders = format_1.ENCODERS if state is not None and format_1.is_its_state(state) else ENCODERS
    return encoders[spec.type](name, spec)
