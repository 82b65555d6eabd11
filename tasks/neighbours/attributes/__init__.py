"""One module for each attribute type: its checks, preparation, macro and form in the search."""

from importlib import import_module

from nearkin.schemas.job.attributes import AttributeOptions
from nearkin.tasks.neighbours.attributes.base import Encoder


def encoder_for(name: str, spec: AttributeOptions) -> Encoder:
    """The options class `Tags` goes with `TagsEncoder` in tags.py, and so on."""
    kind = type(spec).__name__
    return getattr(import_module(f"{__name__}.{kind.lower()}"), f"{kind}Encoder")(name, spec)
