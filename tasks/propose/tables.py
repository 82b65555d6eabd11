"""Reads a table for the guesses, and finds the keys that a job needs in order to read it in the same way."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job import parse_job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import NoHeader, Table, ingest
from nearkin.tasks.propose.names import ID_NAME
from nearkin.tasks.propose.profile import Column, profile
from nearkin.tasks.validate import validate


@dataclass
class Profile:
    keys: dict[str, Any]
    """The table's keys in the job."""
    table: Table
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    """The reasons for the keys that were added."""
    has_header: bool = True
    of_variants: list[str] = field(default_factory=list)
    """The columns that differ between the variants of one product."""


def read_table(db: Connection, name: str, keys: dict[str, Any], options: Options, rules: dict[str, Any]) -> Profile:
    """`rules` are the job's keys that say what to do with faulty rows."""
    try:
        found = _read(db, name, keys, options, rules)
    except NoHeader as error:
        found = _read(db, name, keys | error.keys, options, rules)
        found.has_header = "header_row" in error.keys
        found.notes.append("no one row of the file names each column" if found.has_header else "the file has no header")
    if not keys.keys() & {"sql", "id", "where"} and (variants := _variants(found)):
        product, differing = variants
        key = sql.name(product)
        query = f"select {key}, min(columns(* exclude ({key}))) from input group by 1 order by 1"
        found = _read(db, f"{name}_folded", found.keys | {"id": product, "sql": query}, options, rules)
        found.notes.append("`sql` folds each product's variants into one row")
        found.of_variants = differing
    elif keys.get("path") and "sql" not in keys and (ids := list(filter(_is_id_with_point, found.columns))):
        casts = ", ".join(f"{sql.name(column.name)}::bigint as {sql.name(column.name)}" for column in ids)
        found.keys["sql"] = f"select * replace ({casts}) from input"
        found.notes.append("`sql` makes whole numbers of ids such as 1.0")
    return found


def _is_id_with_point(column: Column) -> bool:
    """pandas writes 1 as 1.0 in a column that has, or once had, a blank."""
    if not (column.type == pa.float64() and column.named(ID_NAME) and column.filled and column.high < 2**53):
        return False
    return all(value % 1 == 0 for value in column.read("number").drop_null().unique().to_pylist())


def _read(db: Connection, name: str, keys: dict[str, Any], options: Options, rules: dict[str, Any]) -> Profile:
    job = parse_job({"source": keys, "attributes": {"any": "numeric"}, **rules})
    assert isinstance(job, NeighboursJob)
    table = ingest(db, name, job.source, [])
    validate(table, [], job)
    return Profile(keys | table.guessed, table, profile(table, job.source, options.threads))


def _variants(found: Profile) -> tuple[str, list[str]] | None:
    """Shops export a row for each variant or image, and give a product's title in the first of them alone.

    Returns the column with the product, and the columns that differ within one.
    """
    title = next((c for c in found.columns if c.named(r"(product )?(name|title)") and 1 < c.filled < c.rows), None)
    products = [c for c in found.columns[:3] if title and c.filled == c.rows and c.distinct == title.filled]
    for product in products:
        others = [column.name for column in found.columns if column is not product and column.distinct]
        query = sql.render("propose/variants", table=found.table.name, product=product.name, columns=others)
        [row] = found.table.db.rows(query)
        counts = dict(zip(others, row, strict=True))
        if title and counts[title.name] == [1, 1]:
            return product.name, [name for name, (_, most) in counts.items() if most > 1]
    return None
