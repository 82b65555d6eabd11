from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from nearkin.cli.evidence import Known
from nearkin.cli.output import say
from nearkin.cli.progress import progress
from nearkin.display.cells import grid, text
from nearkin.schemas.errors import JobError

if TYPE_CHECKING:
    from nearkin.schemas.job.neighbours import NeighboursJob
    from nearkin.tasks.tune.tune import Tuning


def tune(
    job: Path,
    /,
    *,
    out: Path,
    known: Known = Known(),  # noqa: B008
    holdout: float = 0.2,
    seed: int = 0,
    force: bool = False,
    threads: int | None = None,
    memory: str | None = None,
) -> None:
    """Learn a job's weights from a label, known matches or ratings.

    Parameters
    ----------
    job
        The file of a neighbours job.
    out
        The job file to write.
    holdout
        The share of the sources to score on, and not to learn from.
    seed
        Seeds the choice of them.
    force
        Replace --out if it exists.
    threads
        Default: the cores that this machine or container allows.
    memory
        Such as 2GB. Default: three quarters of what this machine or container allows.
    """
    from nearkin.schemas.job import load_job
    from nearkin.schemas.job.neighbours import NeighboursJob
    from nearkin.tasks.common.options import given
    from nearkin.tasks.tune.evidence import Evidence
    from nearkin.tasks.tune.tune import tune_file

    loaded, evidence = load_job(job), Evidence(**asdict(known), holdout=holdout, seed=seed)
    if not isinstance(loaded, NeighboursJob):
        raise JobError(f"{job} is a ratings job, which chooses its own settings if `measure` is left out.")
    with progress() as tell:
        found = tune_file(job, loaded, out, evidence, given(threads=threads, memory=memory), tell, force=force)
    say(
        *map(text, found.notes),
        text(f"Learnt from {found.fitted:,} sources, and scored on {found.held_out:,} others."),
        text(f"{found.score}: {found.before:.4f} before, {found.after:.4f} after", "bold"),
    )
    if found.better:
        _print_changes(loaded, found)
        say("", text(f"Wrote {out}."))
    else:
        verdict = "within chance" if found.after > found.before else "no better"
        say(text(f"That is {verdict}, so {out} keeps the job's own weights."))


def _print_changes(job: "NeighboursJob", found: "Tuning") -> None:
    def change(name: str, key: str) -> Text | None:
        before, after = (getattr(each.attributes[name], key) for each in (job, found.job))
        return None if before == after and key == "leniency" else text(f"{before:g} → {after:g}")

    names = sorted(found.job.attributes, key=lambda name: -found.job.attributes[name].weight)
    rows = [
        {"attribute": text(n, "cyan"), "weights": change(n, "weight"), "leniency": change(n, "leniency")} for n in names
    ]
    say("", grid(rows))
    if scaled := [f"`{key}`" for key in ("max_distance", "boost") if getattr(job, key)]:
        say("", text(f"New weights change the size of distances. Check {' and '.join(scaled)} against them."))
