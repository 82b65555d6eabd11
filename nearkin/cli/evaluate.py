from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

from nearkin.cli.evidence import Known, print_evaluation
from nearkin.cli.output import decimal, grid, print_json, say, text
from nearkin.tasks.common.options import Engine, Options

if TYPE_CHECKING:
    from nearkin.tasks.ratings.evaluation import Evaluation


def evaluate(
    job: Path,
    /,
    *,
    known: Known = Known(),  # noqa: B008
    split: Literal["random", "time"] = "random",
    holdout: float = 0.2,
    seed: int = 0,
    cold_items: float = 0,
    cold_users: float = 0,
    k: Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=10_000))] = None,
    engine: Engine = "auto",
    format: Literal["table", "json"] = "table",
) -> None:
    """Score a job on rows that it has not seen.

    Parameters
    ----------
    job
        The job file.
    split
        Hold out ratings at random, or the latest by the job's ratings.time.
    holdout
        The share to hold out.
    seed
        Seeds the random choices.
    cold_items
        Also hold out every rating of this share of the items, as if they were new.
    cold_users
        The same for users.
    k
        The length of a top list. Default: the job's k, or a ratings job's recommend, or 10.
    engine
        How pairs are chosen. It changes no figure.
    format
        Tables to read, or JSON.
    """
    from nearkin.schemas.errors import JobError
    from nearkin.schemas.job import load_job
    from nearkin.schemas.job.ratings import RatingsJob

    loaded = load_job(job)
    if not isinstance(loaded, RatingsJob):
        from nearkin.tasks.tune.evaluation import evaluate_lists
        from nearkin.tasks.tune.evidence import Evidence

        if split != "random" or cold_items or cold_users:
            raise JobError(f"--split, --cold-items and --cold-users are for a ratings job, and {job} is not one.")
        lists = evaluate_lists(loaded, Evidence(**asdict(known), holdout=holdout, seed=seed), k, Options(engine))
        return print_json(asdict(lists)) if format == "json" else print_evaluation(lists)
    if known != Known():
        raise JobError(f"{job} is scored on its own ratings. Leave out --label, --pairs, --ratings and --columns.")

    from nearkin.tasks.evaluate.splits import Split
    from nearkin.tasks.ratings.evaluation import evaluate_job

    held_out = Split(split, holdout, seed, cold_items, cold_users).held_out
    found = evaluate_job(
        loaded, held_out, k, Options(engine), apart=bool(cold_items or cold_users), by_time=split == "time"
    )
    return print_json(asdict(found)) if format == "json" else _print_ratings(found)


def _print_ratings(found: "Evaluation") -> None:
    say(text(f"Trained on {found.training:,} ratings and tested on {found.held_out:,}."))
    for scores in found.scores:
        title = "Predictions" if scores.measures == "predictions" else f"Top {found.k}"
        title += "" if scores.part == "all" else f", {scores.part}"
        heads = list(scores.methods["nearkin"])
        rows = [
            {"method": text(method)} | {head: decimal(figures.get(head), 4) for head in heads}
            for method, figures in scores.methods.items()
        ]
        say("", text(title, "bold"), *(text(note) for note in scores.notes), grid(rows))
