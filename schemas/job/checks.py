"""What a new result must pass before it replaces the last one."""

from pydantic import Field, field_validator

from nearkin.schemas.job.base import Settings
from nearkin.schemas.queries import one_select
from nearkin.schemas.wording import quoted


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

    @field_validator("sql")
    @classmethod
    def _only_queries(cls, queries: dict[str, str | None]) -> dict[str, str | None]:
        return {name: query and _checked(name, query) for name, query in queries.items()}


def _checked(name: str, query: str) -> str:
    import duckdb

    try:
        return one_select(query)
    except duckdb.ParserException as error:
        raise ValueError(f"{quoted(name)} is not SQL that a check can run. {str(error).splitlines()[0]}") from None
