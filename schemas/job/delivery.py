"""Where a job loads its result's tables."""

import re
from pathlib import PurePath

from pydantic import ConfigDict, Field, field_serializer, field_validator

from nearkin.schemas.job.base import Settings
from nearkin.schemas.job.inputs import SQLITE_URL, is_url, without_secrets

_FILES = (".csv", ".parquet", ".xlsx", ".jsonl", ".duckdb")


def is_postgres(location: str) -> bool:
    return location.startswith(("postgresql://", "postgres://"))


class Delivery(Settings):
    """One of the result's tables, to be loaded into a database after each run."""

    model_config = ConfigDict(serialize_by_alias=True)

    to: str = Field(min_length=1, repr=False)
    """A PostgreSQL URL such as `postgresql://db/shop`, or an SQLite file, relative to the job file."""
    table: str | None = None
    """The result's table. Default: recommendations or picks where the result has them, else neighbours."""
    name: str | None = Field(None, alias="as", min_length=1)
    """Its name in the database, in PostgreSQL also as `schema.name`. Default: its name in the result."""

    @field_validator("to")
    @classmethod
    def _url_or_path(cls, to: str) -> str:
        """An SQLite URL becomes its path: relative after three slashes, and absolute after four."""
        to = to.removeprefix(SQLITE_URL)
        is_other = is_url(to) or re.search(r"\b(host|dbname|password)=", to) or PurePath(to).suffix.lower() in _FILES
        if is_other and not is_postgres(to):
            raise ValueError("this is no database that nearkin loads. Give a postgresql:// URL or an SQLite file")
        return to

    @field_serializer("to", when_used="json")
    def _public(self, to: str) -> str:
        """A job's JSON goes into its result."""
        return without_secrets(to)
