"""What sql/neighbours/contributions.sql is rendered with, for the stored view and for `explain`."""

from collections.abc import Sequence

from nearkin.schemas.job.inputs import Rows
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.neighbours.attribute import Attribute

NUMBERED = "nearkin_id"
"""The id column that a result gives a table whose rows were numbered."""


def id_column(rows: Rows) -> str:
    return rows.id or NUMBERED


def contribution_values(job: NeighboursJob, attributes: Sequence[Attribute]) -> dict[str, object]:
    return {
        "job": job,
        "attributes": attributes,
        "blanks": {name for attribute in attributes for name in (attribute.s, attribute.t)},
        "source_id": id_column(job.source),
        "target_id": id_column(job.target or job.source),
    }
