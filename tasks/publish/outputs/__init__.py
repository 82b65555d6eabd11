"""Validates the draft's ranked tables with Pandera, so that a fault in nearkin or on the disk is never published."""

from nearkin.schemas.errors import RunError
from nearkin.schemas.job import Job
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.outputs.tables import RANKED_TABLES, main_list


def check_outputs(db: Connection, job: Job) -> None:
    """`db` has the draft attached as `result`."""
    # Pandera is slow to import, and a run that is up to date never gets here.
    from nearkin.tasks.publish.outputs.validation import faults_of

    for ranked in RANKED_TABLES:
        if ranked.table in ("neighbours", main_list(job)) and (faults := faults_of(db, job, ranked)):
            raise RunError(
                f"The new table {ranked.table} is faulty, and was not published: {'; '.join(faults)}.\n"
                "Run the job again with --force. If that fails too, please report it as a bug in nearkin."
            )
