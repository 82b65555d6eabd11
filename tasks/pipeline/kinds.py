"""The code that each kind of job brings to the steps. Only the kind in use is imported, to keep start-up short."""

from collections.abc import Callable

from nearkin.schemas.job import Job
from nearkin.schemas.job.neighbours import NeighboursJob
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.options import Options
from nearkin.tasks.common.work import Ranker, ReadRanked, Tables, Work
from nearkin.tasks.neighbours.self_pairs import with_self_rule


def settled(job: Job) -> Job:
    """The job, with any default written in that only its files can decide."""
    return with_self_rule(job) if isinstance(job, NeighboursJob) else job


def work_for(job: Job, db: Connection, options: Options) -> Work:
    if isinstance(job, NeighboursJob):
        from nearkin.tasks.neighbours.work import NeighboursWork

        return NeighboursWork(job, db, options)
    from nearkin.tasks.ratings.work import RatingsWork

    return RatingsWork(job, db, options)


def ranker_class(job: Job, step: str = "rank") -> Callable[..., Ranker]:
    """The class that does the partitions of `rank` or `recommend`."""
    if isinstance(job, NeighboursJob):
        from nearkin.tasks.neighbours.ranker import NeighboursRanker

        return NeighboursRanker
    if step == "recommend":
        from nearkin.tasks.ratings.recommender import Recommender

        return Recommender
    from nearkin.tasks.ratings.ranker import RatingsRanker

    return RatingsRanker


def has_recommend_step(job: Job) -> bool:
    return isinstance(job, RatingsJob) and job.recommend > 0


def has_pick_step(job: Job) -> bool:
    """True if the picks depend on all sources' pools. Other picks are made as each partition is ranked."""
    return isinstance(job, NeighboursJob) and job.capacity is not None


def picks_of(job: Job, prepared: Tables, ranked: ReadRanked, options: Options) -> Tables:
    from nearkin.tasks.neighbours.picks.capacity import pick

    assert isinstance(job, NeighboursJob)
    return pick(job, prepared, ranked, options)
