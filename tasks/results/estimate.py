"""Estimates a column of the target for each source, from the source's neighbours."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearkin import sql
from nearkin.schemas.errors import JobError
from nearkin.schemas.job.attributes import AttributeOptions
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.wording import listed, nearest, quoted
from nearkin.tasks.common.database import Connection, fetch
from nearkin.tasks.ingest import read_values
from nearkin.tasks.ingest.cells import is_number, spelled
from nearkin.tasks.ingest.parsing.formats import CODE
from nearkin.tasks.ingest.parsing.values import Style, present
from nearkin.tasks.ingest.sheet import folded
from nearkin.tasks.neighbours.contributions import id_column

_GROUP_NAME = r"(?i)(^|[\W_])(id|code|zip|postcode|class|label|kind|type|category|group|cluster)$|(?-i:[a-z]I[dD])$"


def estimate(job: NeighboursJob, db: Connection, label: str, *, categories: bool = False) -> pa.Table:
    """`source_id`, `prediction` and `support`, the number of neighbours that have a value. `db` has the `result`.

    Amounts get the neighbours' mean, and anything else their vote. With `categories`, numbers get a vote too.
    """
    columns = list(db.types("from result.target"))
    column = label if label in columns else _named(label, columns)
    source_id, target_id = (sql.name(id_column(rows)) for rows in (job.source, job.target or job.source))
    ids, values = db.table(f"select {target_id}::varchar, {sql.name(column)} from result.target").columns
    blanks = [blank for spec in attributes_on(job, column) for blank in spec.missing_value]
    values = present(values, "any", blanks)
    if pa.types.is_nested(values.type) or values.null_count == len(values):
        held = "is blank" if values.null_count == len(values) else "holds lists or records"
        raise JobError(f"The label {quoted(column)} {held} in the target. Choose a column of numbers or categories.")
    if amounts := not categories and holds_amounts(job, column, values):
        values = _amounts(column, values)
    [sources] = db.table(f"select {source_id}::varchar from result.source").columns
    tables = {
        "labels": pa.table({"target_id": ids, "value": values}),
        "sources": pa.table({"source_id": sources, "place": np.arange(len(sources))}),
    }
    return fetch(db, sql.render("results/estimate", amounts=amounts), tables)


def _named(label: str, columns: list[str]) -> str:
    if found := [name for name in columns if folded(name) == folded(label)]:
        return found[0]
    remedy = nearest(label, columns) or f"Its columns are {listed(columns, 20)}."
    raise JobError(f"The target has no column {quoted(label)} to predict. {remedy}")


def attributes_on(job: NeighboursJob, label: str) -> list[AttributeOptions]:
    """The attributes that compare the target's column of that name, and no other."""
    columns = {name: spec.target or name for name, spec in job.attributes.items()}
    return [
        job.attributes[name] for name, own in columns.items() if isinstance(own, str) and folded(own) == folded(label)
    ]


def holds_amounts(job: NeighboursJob, label: str, values: pa.Array) -> bool:
    """Whether a label is to be estimated, and not matched.

    The job's own attribute for the column decides. Without one, numbers are amounts unless they are whole and either
    have only two values or are named like codes.
    """
    if types := {spec.type for spec in attributes_on(job, label)}:
        return "numeric" in types
    if values.type == pa.string():
        if pc.match_substring_regex(values, CODE).true_count > 0.01 * len(values):
            return False
    elif not is_number(values.type):
        return False
    numbers = _as_numbers(values).drop_null()
    if len(numbers) <= (len(values) - present(values, "number").null_count) * 0.9:
        return False
    are_whole = pc.all(pc.equal(numbers, pc.floor(numbers))).as_py()
    return not (are_whole and (len(numbers.unique()) <= 2 or re.search(_GROUP_NAME, label)))


def _as_numbers(values: pa.Array) -> pa.Array:
    """With the decimal mark that reads more of them."""
    readings = [read_values(values, "number", style=Style(mark)) for mark in ".,"]
    return min(readings, key=lambda numbers: numbers.null_count)


def _amounts(label: str, values: pa.Array) -> pa.Array:
    numbers = _as_numbers(values)
    strays = values.filter(pc.and_(present(values, "number").is_valid(), numbers.is_null()))
    if len(strays):
        raise JobError(
            f"The label {quoted(label)} holds numbers, but also {listed(spelled(strays).unique().to_pylist(), 3)}.\n"
            "List those under the table's `missing_value` and run the job again, or take a vote with --categories."
        )
    return numbers
