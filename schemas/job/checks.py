"""What a new result must pass before it replaces the last one."""

from pydantic import Field, field_validator

from nearkin.schemas.job.base import Settings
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
        return {name: query and _one_select(name, query) for name, query in queries.items()}


def _one_select(name: str, query: str) -> str:
    """The query without its semicolon, so that it can be a subquery."""
    import duckdb

    try:
        statements = duckdb.extract_statements(query)
    except duckdb.ParserException as error:
        raise ValueError(f"{quoted(name)} is not SQL. {str(error).splitlines()[0]}") from None
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise ValueError(f"{quoted(name)} is not one SELECT. A check may only read the result")
    data = query.encode()
    ends = [start for start, _ in duckdb.tokenize(query) if data[start : start + 1] == b";"]
    return data[: min(ends, default=len(data))].decode().strip()
