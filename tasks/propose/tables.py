"""Reads a table for the guesses, and finds the keys that a job needs in order to read it in the same way."""

from dataclasses import dataclass, field
from typing import Any

from nearkin import sql
from nearkin.schemas.job import parse_job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.ingest import NoHeader, Table, ingest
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
        header = [f"column_{place}" for place in range(1, error.width + 1)]
        found = _read(db, name, keys | {"header": header}, options, rules)
        found.notes.append("the file has no header")
        found.has_header = False
    if not keys.keys() & {"sql", "id", "where"} and (variants := _variants(found)):
        product, differing = variants
        key = sql.name(product)
        query = f"select {key}, min(columns(* exclude ({key}))) from input group by 1 order by 1"
        found = _read(db, f"{name}_folded", found.keys | {"id": product, "sql": query}, options, rules)
        found.notes.append("`sql` folds each product's variants into one row")
        found.of_variants = differing
    return found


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
