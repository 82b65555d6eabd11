"""Settles the default of `exclude_self` where only the file can tell whether both sides are one table."""

from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.ingest import same_table
from nearkin.tasks.neighbours.attribute import attributes_of
from nearkin.tasks.neighbours.attributes.base import SIDES


def with_self_rule(job: NeighboursJob) -> NeighboursJob:
    """The job with `exclude_self` set, if one side names the sheet or table that the other reads by default."""
    source, target = job.source, job.target
    if job.exclude_self is not None or job.drops_self or not target or source.path != target.path:
        return job
    columns = [[column for attribute in attributes_of(job) for column in attribute.columns(side)] for side in SIDES]
    same = (source.id or "").casefold() == (target.id or "").casefold() and same_table(source, target, *columns)
    return job.model_copy(update={"exclude_self": True}) if same else job
