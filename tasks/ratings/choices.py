"""The settings that a job with no `measure` chooses for itself. These are the values that it starts from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    user_shrinkage: float = 2
    item_shrinkage: float = 2
    """How many ratings' worth pulls a bias towards 0."""
    factor_penalty: float | None = None
    """The ridge penalty of the baseline's latent factors. None: it has no factors."""
    damping: float = 0.1
    """Added to the neighbours' weights in a prediction, so that a few weak neighbours move it little."""

    liking_power: float = 0.25
    """How much more a high rating counts than a middling one in a top list."""
    regression_penalty: float | None = None
    """The ridge penalty of EASE, in mean items' worth. None: the links are those of RP3β."""
    walk_share: float = 0
    """With EASE, the share of the votes that still follow the walk."""
    activity_power: float = 0.5
    """How much less the walk trusts a user who rated many items."""
    source_power: float = 0.75
    """How much less a rated item says about a user for being popular."""
    target_power: float = 0.3
    """How much less an item is recommended for being popular: the β of RP3β."""
    low_rank_weight: float = 0
    """The size of the low-rank links, relative to the walk's."""
    popularity_weight: float = 0
    """How many of the user's own ratings the votes for popular items are worth."""
    repeat_weight: float = 1
    """With `recommend_seen`, an item's vote for itself, relative to its votes for all others."""

    half_life: float | None = None
    """A rating counts half towards popularity once this share of the ratings came after it. None: all count alike."""
    lift_power: float = 0
    """How much a link to an item grows with the item's rise in popularity."""
    recency_power: float = 0
    """How much more a user's latest ratings count than earlier ones."""
    sequence_weight: float = 0
    """An item's votes for the items that came soon after it, relative to its other votes."""
    sequence_decay: float = 0.75
    """How much those count, from one item after it to the next."""
    sequence_recency_power: float = 1.5
    """As `recency_power`, for those votes."""

    @property
    def rarity_power(self) -> float:
        """The part of `source_power` that is in the taste. With EASE it is in the walk's own links instead."""
        return 0 if self.regression_penalty else self.source_power


NAMED_MEASURE = Choices(damping=0, liking_power=1, activity_power=0, source_power=0, target_power=0)
"""With a named measure nothing is chosen, and a taste is the plain liking."""
