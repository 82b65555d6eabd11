"""Reads a wide table of ratings: a row for each user, and a column for each item."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from nearkin.schemas.errors import JobError
from nearkin.schemas.job.inputs import Input
from nearkin.schemas.tables import ColumnSpec
from nearkin.schemas.wording import quoted
from nearkin.tasks.common.arrays import to_numpy
from nearkin.tasks.common.database import Connection
from nearkin.tasks.ingest import Table, ingest, read_values
from nearkin.tasks.ingest.names import locate, unnamed
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.ingest.totals import MEAN, SUM

_FIRST_ROWS, _FIRST_COLUMNS = 1000, 20


def ingest_wide(db: Connection, name: str, spec: Input, user: str | None = None) -> tuple[Table, list[ColumnSpec]]:
    """The table and its needs: that of the users, and then one for each item, whose `column` is its exact header."""
    headers: list[str] = []
    needs: list[ColumnSpec] = []

    def needs_of(found: list[str], label: str) -> list[ColumnSpec]:
        headers.extend(found)
        column = user or _user_column(headers) or headers[0].strip() or unnamed(0)
        own = locate(headers, [column], label).get(column)
        needs.append(ColumnSpec(column, "id", "ratings", filled=True, unique=True))
        items = [header for place, header in enumerate(headers) if header.strip() and place != own]
        needs.extend(ColumnSpec(item, "number", "ratings") for item in items)
        return needs

    table = ingest(db, name, spec, [ColumnSpec(user or "user", "id", "ratings")], needs_of)
    for finding in table.findings:
        if finding.column and len(finding.rows) > table.rows / 2:
            finding.problem = "not ratings"
            finding.remedy = (
                f"In a wide table each column but {quoted(needs[0].column)} is an item. "
                "Remove this one or, if it holds the users, name it as ratings.user."
            )
    _find_total_columns(table, needs[1:])
    _refuse_unnamed(table, headers, needs[0].column)
    if not (user or _user_column(headers)) and headers[0].strip() and _are_ratings(*table.read(needs[:_FIRST_COLUMNS])):
        raise JobError(
            f"{table.label}: the first column, {quoted(needs[0].column)}, seems to hold ratings and not users.\n"
            "Put a column of users before it or, if it does hold them, name it as ratings.user."
        )
    return table, needs


def _user_column(headers: Sequence[str]) -> str | None:
    """The column whose name says that it holds the users."""
    first, *others = map(str.strip, headers)
    named = [first] if re.search(r"user|id$", folded(first)) else []
    named += [header for header in others if re.fullmatch(r"user(id)?", folded(header))]
    named += [header for header in others[:1] if not first and folded(header) == "id"]
    return next(iter(named), None)


def _refuse_unnamed(table: Table, headers: Sequence[str], user: str) -> None:
    spare = [place for place, header in enumerate(headers) if not header.strip() and unnamed(place) != user]
    columns = table.read([ColumnSpec(unnamed(place), "any", "ratings") for place in spare])
    for place, values in zip(spare, columns, strict=True):
        # pandas and R write their own row numbers first, under no header.
        counts_rows = place == 0 and pa.types.is_integer(values.type) and (np.diff(to_numpy(values)) > 0).all()
        if values.null_count < len(values) and not counts_rows:
            raise JobError(f"{table.label}: column {place + 1} has values but no header. Name it, or remove it.")


def _are_ratings(ids: pa.Array, *ratings: pa.Array) -> bool:
    """Whether the ids are numbers in no rising order, and no larger than the ratings beside them."""
    numbers = read_values(ids, "number")
    if numbers.null_count > ids.null_count or not ratings:
        return False
    own, others = to_numpy(numbers.drop_null()), to_numpy(pa.concat_arrays(ratings).drop_null())
    return bool(len(others) and (own[1:] <= own[:-1]).any() and own.max() <= others.max())


def _find_total_columns(table: Table, items: Sequence[ColumnSpec]) -> None:
    """Those of a wide table's columns that are called Total or Average, and do hold that for most of its first rows."""
    named = np.array([any(words.fullmatch(need.column.strip()) for words in (SUM, MEAN)) for need in items], bool)
    if not named.any() or named.all() or any(need.column not in table.names for need in items):
        return
    for columns in table.batches(items, _FIRST_ROWS):
        cells = np.column_stack([to_numpy(column, np.nan) for column in columns])
        sums, counts = np.nansum(cells[:, ~named], axis=1), np.isfinite(cells[:, ~named]).sum(axis=1)
        for place in np.flatnonzero(named):
            own = cells[:, place]
            gaps = np.minimum(abs(own - sums), abs(own - sums / np.maximum(counts, 1)))
            # In a sheet of ones, any item has the mean.
            if (gaps <= 0.051).mean() > 0.8 and np.nanmin(cells) < np.nanmax(cells):
                column = quoted(items[int(place)].column)
                table.faults.append(f"{table.label}: column {column} sums up the others, and is no item. Remove it.")
        return
