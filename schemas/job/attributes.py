"""The options of each attribute type."""

from typing import Annotated, Any, Literal, Self

import Stemmer
from pydantic import BeforeValidator, Field, field_validator, model_validator

from nearkin.schemas.job.base import Settings
from nearkin.schemas.job.inputs import Input, Value, Values
from nearkin.schemas.wording import nearest

MAX_MAPPED, MAX_PAIRS = 1_000, 10_000
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

Match = Literal["equal_soft", "min_soft", "max_soft", "equal_hard", "min_hard", "max_hard"]
Missing = Literal["penalise", "skip"]
Share = Annotated[float, Field(ge=0, le=1)]
Columns = str | Annotated[list[str], Field(min_length=1)]


def _limit(value: object) -> object:
    words = {"true": 0, "yes": 0, "false": None, "no": None}
    return words.get(str(value).lower(), value)


def _needs_coverage(options: Any) -> Any:
    if options.coverage_of == "target" and options.measure != "coverage":
        raise ValueError("coverage_of needs measure: coverage")
    return options


class AttributeOptions(Settings):
    """The options that any attribute takes."""

    type: str
    weight: float = Field(1, ge=0, le=1e12)
    """How much the attribute counts in the total."""
    leniency: float = Field(1, ge=0.001, le=1000)
    """Bends the scale: above 1 forgives small differences, below 1 punishes them."""
    missing: Missing | None = None
    """What a blank target value does: `penalise` costs 1, `skip` leaves the attribute out. Default: as the job."""
    missing_value: Values = []
    """Values that mean blank, besides an empty cell."""
    required: Annotated[Share | None, BeforeValidator(_limit, json_schema_input_type=bool | Share | None)] = None
    """Drops a pair whose distance here is above 0 (`true`) or above this number."""
    map: dict[Value, Annotated[Values, Field(min_length=1, max_length=MAX_MAPPED)]] = {}
    """Turns a source value into one or several target values, of which the nearest counts."""
    source: str | None = None
    """The source's column. Default: the attribute's name."""
    target: str | None = None
    """The target's column. Default: the attribute's name."""


class Numeric(AttributeOptions):
    """Numbers or dates: the difference as a share of the range."""

    type: Literal["numeric", "date"]
    range: tuple[Value, Value] | None = None
    """The smallest and largest value. Default: those of the target column."""
    scale: Literal["range", "log", "rank"] = "range"
    """What is compared: the values, their logarithms, or their places among the target's values."""
    match: Match = "equal_soft"
    """Whether the source's value is a goal, a minimum or a maximum, and whether a miss costs by degrees or 1."""


class Ordinal(AttributeOptions):
    """Named levels in an order."""

    type: Literal["ordinal"]
    levels: list[Value] | dict[Value, float] = Field(min_length=1)
    """The levels from low to high, in even steps, or each with its position."""
    match: Match = "equal_soft"
    """As for numbers."""


class Categorical(AttributeOptions):
    """Categories: equal or not."""

    type: Literal["categorical"]
    pairs: list[tuple[Value, Value, Share]] = Field([], max_length=MAX_PAIRS)
    """Distances for pairs of unequal values, in either order."""
    prevalent: Value | None = None
    """A value so common that sharing it says nothing: the attribute is left out where both have it."""


class Boolean(AttributeOptions):
    """True or false."""

    type: Literal["boolean"]
    asymmetric: bool = False
    """Leaves the attribute out where both are false."""
    match: Match = "equal_soft"
    """As for the numbers 0 and 1."""


class ParentTable(Input):
    """A tree as a table with one row for each node."""

    child: str = "child"
    """The column with the node."""
    parent: str = "parent"
    """The column with its parent, blank for a top node."""


class Hierarchy(AttributeOptions):
    """Nodes of a tree: the edges between them as a share of the longest way."""

    type: Literal["hierarchy"]
    separator: str = Field(">", min_length=1)
    """What stands between the parts of a path."""
    tree: ParentTable | None = None
    """The tree, where values are nodes and not paths."""
    match: Literal["equal_soft", "under"] = "equal_soft"
    """`under`: 0 at or below the source's node."""


class Tags(AttributeOptions):
    """Sets of tags."""

    type: Literal["tags"]
    separator: str = Field("|", min_length=1)
    """What stands between the tags of a text cell."""
    path_separator: str | None = Field(None, min_length=1)
    """Where tags are paths, what stands between their parts. A path then counts with each of its ancestors."""
    measure: Literal["jaccard", "dice", "cosine", "coverage", "avoid"] = "jaccard"
    """How two sets are compared."""
    coverage_of: Literal["source", "target"] = "source"
    """Whose tags `coverage` asks for."""

    _coverage_only = model_validator(mode="after")(_needs_coverage)


class FreeText(AttributeOptions):
    """A type that reads one or several columns as one text."""

    source: Columns | None = None  # type: ignore[assignment]
    """The source's column, or several. Default: the attribute's name."""
    target: Columns | None = None  # type: ignore[assignment]
    """The target's column, or several. Default: the attribute's name."""

    @model_validator(mode="after")
    def _maps_one_column(self) -> Self:
        if self.map and isinstance(self.source, list) and len(self.source) > 1:
            raise ValueError("map needs a source of one column. Name one, or remove map")
        return self


def with_both_sides(options: Any) -> Any:
    """An attribute's keys in a job with one table, where a text's list of columns for one side serves for both."""
    if isinstance(options, dict) and options.get("type") in ("text", "meaning"):
        for side, other in (("source", "target"), ("target", "source")):
            if isinstance(options.get(side), list | tuple) and options.get(other) is None:
                return options | {other: options[side]}
    return options


class Text(FreeText):
    """Free text, by the words or the runs of characters that two texts share."""

    type: Literal["text"]
    tokens: Literal["words", "characters"] = "words"
    """Stemmed words, or runs of three characters, which suit names, codes and misspellings."""
    language: str = "english"
    """The language to stem in, or `none`."""
    measure: Literal["cosine", "extended_jaccard", "jaccard"] = "cosine"
    """How two texts' words are compared."""
    weighting: Literal["tfidf", "log_tfidf", "count"] = "tfidf"
    """`tfidf` makes tokens that few targets have count more. `log_tfidf` also makes their repeats count less."""

    @field_validator("language")
    @classmethod
    def _has_a_stemmer(cls, language: str) -> str:
        known = [*Stemmer.algorithms(), "none"]
        if language.strip().lower() not in known:
            raise ValueError(f'"{language}" is unknown. {nearest(language, known) or "Use " + ", ".join(known)}')
        return language.strip().lower()


class Unmapped(AttributeOptions):
    """A type whose values a job cannot spell."""

    @field_validator("map")
    @classmethod
    def _no_map(cls, given: dict[str, list[str]]) -> dict[str, list[str]]:
        if given:
            raise ValueError("this type takes no map. Remove it")
        return given


class Meaning(FreeText, Unmapped):
    """Free text, by what a sentence model takes it to mean."""

    type: Literal["meaning"]
    model: str = Field(DEFAULT_MODEL, min_length=1)
    """A Hugging Face name, with an optional `@revision`, or a folder with an ONNX model and its tokenizer.json."""


class Vector(Unmapped):
    """Lists of numbers, such as embeddings, by their angle."""

    type: Literal["vector"]


class Spelling(AttributeOptions):
    """Short strings, by the edits that turn one into the other."""

    type: Literal["spelling"]


class Location(Unmapped):
    """Places, by great-circle distance."""

    type: Literal["location"]
    lat: str = "lat"
    """The latitude column, in degrees."""
    lon: str = "lon"
    """The longitude column, in degrees."""
    source: str | tuple[str, str] | None = None  # type: ignore[assignment]
    """The source's column of points, or its latitude and longitude columns where they are named otherwise."""
    target: str | tuple[str, str] | None = None  # type: ignore[assignment]
    """The same for the target."""
    max_km: float | None = Field(None, ge=0.001)
    """The distance that counts as 1. Default: the diagonal of the box around the target's places."""


class Interval(Unmapped):
    """Spans of numbers, dates or times of day, by their gap or their overlap."""

    type: Literal["interval"]
    source: tuple[str, str] | None = None  # type: ignore[assignment]
    """The source's columns with the start and the end. Default: as in the target."""
    target: tuple[str, str] | None = None  # type: ignore[assignment]
    """The target's columns with the start and the end. Default: as in the source."""
    measure: Literal["gap", "coverage", "jaccard"] = "gap"
    """How two intervals are compared."""
    coverage_of: Literal["source", "target"] = "source"
    """Whose interval `coverage` asks to have covered."""

    _coverage_only = model_validator(mode="after")(_needs_coverage)

    @model_validator(mode="after")
    def _has_columns(self) -> Self:
        if not (self.source or self.target):
            raise ValueError("an interval needs two columns. Name them as source: [from, to] and target: [from, to]")
        return self


AnyAttribute = Annotated[
    Numeric
    | Ordinal
    | Categorical
    | Boolean
    | Hierarchy
    | Tags
    | Text
    | Meaning
    | Vector
    | Spelling
    | Location
    | Interval,
    Field(discriminator="type"),
]
