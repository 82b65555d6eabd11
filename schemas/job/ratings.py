"""A ratings job: users or items compared by what was rated."""

from typing import Literal, Self

from pydantic import Field, model_validator

from nearkin.schemas.job.attributes import AnyAttribute, Hierarchy
from nearkin.schemas.job.common import MAX_K, CommonJob
from nearkin.schemas.job.inputs import Input, Rows
from nearkin.schemas.job.neighbours import MAX_ATTRIBUTES
from nearkin.schemas.job.picks import Picking

Measure = Literal[
    "manhattan",
    "euclidean",
    "mean_absolute",
    "mean_squared",
    "pearson",
    "cosine",
    "jaccard",
    "extended_jaccard",
    "adjusted_cosine",
]
DIFFERENCE_MEASURES = ("manhattan", "euclidean", "mean_absolute", "mean_squared")
MAX_RATING = 1e15


class Ratings(Input):
    """Who rated, saw or bought what."""

    layout: Literal["long", "wide"] = "long"
    """`long`: a row for each rating. `wide`: a row for each user and a column for each item."""
    user: str | None = None
    """The column with the user. Default: `user_id`. In a wide table with no column so named, the first."""
    item: str = "item_id"
    """The column with the item."""
    rating: str | None = None
    """The column with the rating. Without it, or with `null`, each row is one view or purchase."""
    count: str | None = None
    """For implicit feedback, a column that says how many views or purchases a row stands for."""
    time: str | None = None
    """A column of dates or numbers, which orders the rows. With no `measure`, top lists are for what comes next."""

    @model_validator(mode="after")
    def _columns_agree(self) -> Self:
        if self.layout == "wide" and (self.rating or self.count or self.time or self.item != "item_id"):
            raise ValueError("in a wide table each column but the user's is an item. Remove item, rating, count, time")
        if self.rating and self.count:
            raise ValueError("rating is for explicit feedback and count for implicit feedback. Remove one")
        named = [self.user or "user_id", self.item, self.rating or self.count]
        if self.layout == "long" and len(set(named)) < len(named):
            raise ValueError("user, item and rating name the same column twice. Give each its own")
        return self

    @property
    def explicit(self) -> bool:
        return self.layout == "wide" or self.rating is not None


class Content(Rows):
    """A table with one row for each item, or for each user."""

    attributes: dict[str, AnyAttribute] = Field({}, max_length=MAX_ATTRIBUTES)
    """As in a neighbours job. Items are compared with items, and users (the source) with items (the target)."""

    @model_validator(mode="after")
    def _something_counts(self) -> Self:
        if self.attributes and not any(attribute.weight for attribute in self.attributes.values()):
            raise ValueError("every attribute has weight 0. Give one a weight above 0, or remove attributes")
        return self


class ExcludedPairs(Input):
    """Pairs of a user and an item never to recommend."""

    source: str | None = None
    """The column with the user. Default: as in the ratings, or `user_id`, or `source_id`."""
    target: str | None = None
    """The column with the item. Default: as in the ratings, or `item_id`, or `target_id`."""


class RatingsJob(Picking, CommonJob):
    ratings: Ratings
    """The table of ratings."""
    neighbours_of: Literal["items", "users"] = "items"
    """What to find neighbours for, and to base predictions on."""
    measure: Measure | None = None
    """How two items or users are compared. Best left out: the job then chooses its settings on the ratings."""
    min_overlap: int = Field(2, ge=1, le=10**9)
    """Lists no pair that shares fewer ratings."""
    shrinkage: float | None = Field(None, ge=0, le=1e9)
    """Multiplies a similarity by overlap / (overlap + shrinkage). Default: 0 with a `measure`, else 25."""
    k: int = Field(50, ge=1, le=MAX_K)
    """How many neighbours to list for each item or user."""
    recommend: int = Field(10, ge=0, le=MAX_K)
    """How many items to recommend to each user; 0 for neighbours only."""
    recommend_seen: bool = False
    """Also recommends items that the user already has, as for groceries."""
    exclude: ExcludedPairs | None = None
    """A table of users and items never to recommend to them."""
    repeats: Literal["last", "mean", "sum"] | None = None
    """What to make of a repeated (user, item). Default: an error, but implicit feedback counts repeats."""
    items: Content | None = None
    """The items, with attributes for those that have few ratings or none."""
    users: Content | None = None
    """The users, with profiles to match against the items' columns."""

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.shrinkage and self.measure in DIFFERENCE_MEASURES:
            raise ValueError(f"{self.measure} has no similarity to shrink. Remove shrinkage, or raise min_overlap")
        profile = self.users.attributes if self.users else {}
        if profile and not self.items:
            raise ValueError("users.attributes are matched against the items' columns. Add items: {path, id}")
        if any(attribute.required is not None for attribute in profile.values()):
            raise ValueError(
                "a profile cannot require anything, since ratings may recommend any item."
                " In users.attributes, replace required with a high weight"
            )
        return self

    @model_validator(mode="after")
    def _lists_agree(self) -> Self:
        self.check_pool("recommend", self.recommend)
        if not self.recommend and (self.has_picks or self.exclude or self.recommend_seen):
            raise ValueError("with recommend: 0 there are no top lists to pick or exclude from. Raise recommend")
        if (self.boost or self.at_most) and not self.items:
            raise ValueError("boost and at_most name columns of the items. Add items: {path, id}")
        return self

    @property
    def uses_neighbours(self) -> bool:
        """Whether the neighbours count in predictions or top lists."""
        return self.ratings.explicit or bool(self.measure)

    @property
    def blends(self) -> bool:
        return any(content and content.attributes for content in (self.items, self.users))

    def inputs(self) -> dict[str, Input]:
        tables: dict[str, Input] = {"ratings": self.ratings}
        if self.exclude:
            tables["exclude"] = self.exclude
        for key, content in {"items": self.items, "users": self.users}.items():
            if content:
                tables[key] = content
                for name, attribute in content.attributes.items():
                    if isinstance(attribute, Hierarchy) and attribute.tree:
                        tables[f"{key}.attributes.{name}.tree"] = attribute.tree
        return tables
