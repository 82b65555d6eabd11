"""The Work and the Ranker of each kind of job. Only the kind in use is imported."""

from importlib import import_module
from typing import Any

from nearkin.schemas.job import Job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Ranker, Tables, Work


def kind_of(job: Job) -> str:
    return "neighbours" if isinstance(job, NeighboursJob) else "ratings"


def _class(job: Job, role: str) -> Any:
    kind = kind_of(job)
    return getattr(import_module(f"nearkin.tasks.{kind}.{role}"), kind.title() + role.title())


def import_kind(job: Job) -> None:
    """Loads the code ahead of its use."""
    _class(job, "work")
    _class(job, "ranker")


def work_for(job: Job, db: Connection, options: Options) -> Work:
    return _class(job, "work")(job, db, options)


def ranker_for(job: Job, prepared: Tables, options: Options) -> Ranker:
    return _class(job, "ranker")(job, prepared, options)
