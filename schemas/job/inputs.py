"""How a job names a table."""

import io
import os
import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializationInfo,
    field_serializer,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from nearkin.schemas.job.base import Settings

SQLITE_URL = "sqlite:///"


def is_url(path: str) -> bool:
    return bool(re.match(r"([\w+.-]{2,}::)*[\w+.-]{2,}://", path))


def without_secrets(text: str) -> str:
    """The text, without the login and the query of any URL in it."""
    # PostgreSQL allows ? and quotation marks in a password, before the host or in the query.
    text = re.sub(r"(postgres(?:ql)?://)(?:[^\s/]*@)?([^\s?]*)(?:\?\S*)?", r"\1\2", text)
    return re.sub(r"(?<=://)(?:[^\s/@:]*:(?!\d+/)[^\s?]*@|[^\s/?]*@)?([^\s?\"']*)(?:\?[^\s\"']*)?", r"\1", text)


def _spelled(value: object) -> object:
    value = getattr(value, "tolist", lambda: value)()  # a NumPy number, such as a column's minimum
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


# A cell's value in a job stays text until it is read as its column is, so `no` and `007` mean the same in both.
Value = Annotated[str, BeforeValidator(_spelled, json_schema_input_type=str | float | bool)]
Values = Annotated[list[Value], BeforeValidator(_listed, json_schema_input_type=list[Value] | Value | None)]


class Input(Settings):
    """A table that a job reads."""

    path: str | None = None
    """A file, a folder of Parquet files, a glob or a URL, relative to the job file."""
    data: SkipJsonSchema[Any] = Field(None, exclude=True, repr=False)
    """From Python, in place of `path`: an Arrow, pandas, Polars or DuckDB table."""
    sheet: str | None = None
    """The sheet of an XLSX file."""
    table: str | None = None
    """The table or view of a DuckDB, SQLite or PostgreSQL database."""
    query: str | None = None
    """In place of `table`: a query in the database's own SQL, which may only read."""
    sql: str | None = None
    """One DuckDB query over the table, which it knows as `input`. It runs before `where` and validation."""
    where: str | None = None
    """An SQL condition: only rows that meet it are used."""
    missing_value: Values = []
    """Values that mean blank, besides an empty cell."""
    header: Annotated[list[Value], Field(min_length=1)] | None = None
    """The column names, for a file that has none. With `header_row`, they replace the rows down to that one."""
    header_row: int | None = Field(None, ge=1, le=1000)
    """The number of the row with the column names. Default: the row that looks like it."""
    delimiter: str | None = None
    """What stands between the cells of a text file, or `tab`. Default: comma, semicolon, tab, bar or `::`, as fits."""
    quoting: Literal["doubled", "backslash", "escaped", "none"] | None = None
    """A text file's cells are in quotes (`doubled`, `backslash`) or not (`escaped`, `none`). Default: as fits."""
    quote: Literal['"', "'"] | None = None
    """The quotation mark round a text file's cells. Default: as fits."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only where every value reads both ways, as 1.234 does."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """Whether 03/04/05 has the day, the month or the year first. Needed only where every date reads several ways."""
    years_from: int | None = Field(None, ge=1000, le=9900)
    """A year of two digits falls in the hundred years from this one. Default: 1940."""
    encoding: str | None = None
    """The encoding of a text file, such as `cp1251`. Default: detected."""
    _link: str | None = None
    """The path as the job names it, where that leads to `path` through a symbolic link."""

    @model_validator(mode="before")
    @classmethod
    def _table_alone(cls, keys: object) -> object:
        if isinstance(keys, str | os.PathLike):
            return {"path": keys}
        return keys if isinstance(keys, dict | list | Input | None) else {"data": keys}

    @field_validator("path", mode="before")
    @classmethod
    def _path_as_text(cls, path: object) -> object:
        path = os.fspath(path) if isinstance(path, os.PathLike) else path
        return path.removeprefix(SQLITE_URL) if isinstance(path, str) else path

    @field_serializer("path", when_used="json-unless-none")
    def _public(self, path: str, info: SerializationInfo) -> str:
        """A job's JSON goes into its result."""
        return self._link if self._link and info.context == {"links": True} else without_secrets(path)

    @field_validator("delimiter", mode="before")
    @classmethod
    def _tab(cls, delimiter: object) -> object:
        return "\t" if delimiter in ("tab", "\\t") else delimiter

    @field_validator("delimiter")
    @classmethod
    def _can_part_cells(cls, delimiter: str | None) -> str | None:
        if delimiter is not None and not re.fullmatch(r'(?!\w{2,}$)[^"\r\n\0]{1,12}', delimiter):
            raise ValueError('this cannot be a delimiter. Write `tab`, or signs in quotes, such as ";" or "::"')
        return delimiter

    @model_validator(mode="after")
    def _table_or_query(self) -> Self:
        if self.table is not None and self.query is not None:
            raise ValueError("table and query exclude each other. Keep one")
        return self

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise ValueError("this is not a known encoding. Use a name such as utf-8, cp1252 or shift_jis") from None
        return encoding


class Rows(Input):
    """A table with one row for each thing to compare."""

    id: str | None = "id"
    """The column that names each row. With `null`, the rows are numbered from 1."""
    label: str | None = None
    """A column to print beside each id."""
