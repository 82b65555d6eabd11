"""A run's row in the table `runs`."""

import json
import os
import time
from dataclasses import dataclass, field
from importlib.metadata import version

from nearkin import sql
from nearkin.schemas.job import Job
from nearkin.tasks.common.database import Connection
from nearkin.tasks.publish.checks import CheckOutcome
from nearkin.tasks.publish.result_file import FORMAT_VERSION


def ranking_keys(job: Job, *, links: bool = False) -> str:
    """The job as JSON, less the keys that only say what is done with its lists. With `links`, none is followed."""
    others = {"checks", "deliver", "send_samples", "out", "publish"}
    return job.model_dump_json(exclude=others, context={"links": links})


@dataclass
class RunRecord:
    job: Job
    seconds: dict[str, float]
    """By step."""
    fingerprints: dict[str, str] = field(default_factory=dict)
    counts: dict[str, float] = field(default_factory=dict)
    checks: list[CheckOutcome] = field(default_factory=list)
    run_id: str = field(default_factory=lambda: os.urandom(16).hex())
    started: float = field(default_factory=time.time)

    def write(self, db: Connection, *, history: bool) -> None:
        """Writes the draft's `runs`: this run as it stands, after those of the previous result if `history`."""
        checks = [{"name": check.name, "passed": check.passed, "message": check.message} for check in self.checks]
        query = sql.render(
            "publish/runs",
            history=history,
            run_id=self.run_id,
            started=self.started,
            finished=time.time(),
            job=self.job.model_dump_json(),
            fingerprints=json.dumps(self.fingerprints),
            counts=json.dumps(self.counts),
            seconds=json.dumps({step: round(seconds, 3) for step, seconds in self.seconds.items()}),
            checks=json.dumps(checks),
            version=version("nearkin"),
            format_version=FORMAT_VERSION,
        )
        db.execute(query)
