"""What a run leaves in Prefect's UI."""

import re
from contextlib import suppress
from pathlib import Path

from prefect.artifacts import create_markdown_artifact, create_table_artifact

from nearkin.schemas.errors import JobError
from nearkin.tasks.pipeline.summary import Summary, figure, samples
from nearkin.tasks.publish.result_file import Held


def _key(job: Path, subject: str) -> str:
    """Prefect lists the artifacts of all runs that share a key as one history."""
    return "-".join(re.findall("[a-z0-9]+", f"{title(job)} {subject}".lower()))


def title(job: Path) -> str:
    return f"{job.resolve().parent.name}/{job.stem}"


def faults(job: Path, error: JobError) -> None:
    # An indented block is code, so nothing in the data is taken for markup.
    text = "".join(f"    {line}\n" for line in str(error).splitlines())
    create_markdown_artifact(text, _key(job, "faults"), "Faults in the job or its data")


def outcome(job: Path, summary: Summary, *, with_samples: bool) -> None:
    rows = [{"measure": name.replace("_", " "), "value": figure(name, n)} for name, n in summary.counts.items()]
    rows += [{"measure": f"seconds to {step}", "value": f"{time:.2f}"} for step, time in summary.seconds.items()]
    create_table_artifact(rows, _key(job, "counts"), "Unchanged since the last run" if summary.unchanged else "Counts")
    if summary.unchanged or not with_samples:
        return
    with suppress(Held):
        for table, sample in samples(summary.out).items():
            create_table_artifact(sample, _key(job, table), f"The first rows of `{table}`")
