"""What a new result must pass before it replaces the last one."""

from pydantic import Field

from nearkin.schemas.job.base import Settings


class Checks(Settings):
    """`null` turns a check off."""

    max_shrink: float | None = Field(0.5, ge=0, le=1)
    """The share of the target's rows, or of the ratings, that may vanish since the last run."""
    max_blank_rise: float | None = Field(0.5, ge=0, le=1)
    """How far a compared target column's share of blanks may rise since the last run."""
    max_churn: float | None = Field(None, ge=0, le=1)
    """The share of the last run's listed pairs that may leave."""
    sql: dict[str, str | None] = {}
    """Queries on the new result, by name, each of which must give no rows."""
