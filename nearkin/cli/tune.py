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
    """Learn a job's weights from a label, known matches or ratings. With none of them, balance the weights.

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
    say(*map(text, found.notes))
    if verdict := found.verdict:
        before, after = (
            f"{score:,.4f}" if score < 100 else f"{score:,.1f}" for score in (verdict.before, verdict.after)
        )
        say(
            text(f"Learnt from {verdict.fitted:,} sources, and scored on {verdict.held_out:,} others."),
            text(f"{verdict.score}: {before} before, {after} after", "bold"),
        )
        if not verdict.kept:
            size = "within chance" if verdict.gained else "no better"
            return say(text(f"That is {size}, so {out} keeps the job's own weights."))
    _print_changes(loaded, found.job)
    return say("", text(f"Wrote {out}."))


def _print_changes(job: "NeighboursJob", tuned: "NeighboursJob") -> None:
    def change(name: str, key: str) -> Text | None:
        before, after = (getattr(each.attributes[name], key, None) for each in (job, tuned))
        if before == after and key != "weight":
            return None
        return text(f"{before} → {after}" if key == "scale" else f"{before:g} → {after:g}")

    heads = {"weights": "weight", "leniency": "leniency", "scale": "scale"}
    names = sorted(tuned.attributes, key=lambda name: -tuned.attributes[name].weight)
    say(
        "",
        grid([{"attribute": text(n, "cyan")} | {head: change(n, key) for head, key in heads.items()} for n in names]),
    )
    if job.metric != tuned.metric:
        say("", text(f"metric: {job.metric} → {tuned.metric}"))
    if scaled := [f"`{key}`" for key in ("max_distance", "boost") if getattr(job, key)]:
        say("", text(f"New weights change the size of distances. Check {' and '.join(scaled)} against them."))
