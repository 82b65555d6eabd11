from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators
from rich.text import Text

from nearkin.cli.evidence import Known
from nearkin.cli.output import print_json, say
from nearkin.display.cells import grid, text
from nearkin.tasks.common.options import Engine, Options

if TYPE_CHECKING:
    from nearkin.tasks.evaluate.evaluation import Evaluation


def evaluate(
    job: Path,
    /,
    *,
    known: Known = Known(),  # noqa: B008
    split: Literal["random", "time"] | None = None,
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
        Hold out ratings at random, or the latest by the job's ratings.time. Default: by time, where the job has one.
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

        if split == "time" or cold_items or cold_users:
            raise JobError(f"--split, --cold-items and --cold-users are for a ratings job, and {job} is not one.")
        lists = evaluate_lists(loaded, Evidence(**asdict(known), holdout=holdout, seed=seed), k, Options(engine))
        return print_json(lists.as_json("sections")) if format == "json" else _print(lists)
    if known != Known():
        raise JobError(f"{job} is scored on its own ratings. Leave out --label, --pairs, --ratings and --columns.")

    from nearkin.tasks.evaluate.splits import Split
    from nearkin.tasks.ratings.evaluation import evaluate_job

    split = split or ("time" if loaded.ratings.time else "random")
    held_out = Split(split, holdout, seed, cold_items, cold_users).held_out
    found = evaluate_job(
        loaded, held_out, k, Options(engine), apart=bool(cold_items or cold_users), by_time=split == "time"
    )
    return print_json(found.as_json("scores")) if format == "json" else _print(found)


def _print(found: "Evaluation") -> None:
    say(*map(text, found.notes))
    for section in found.sections:
        measures = dict.fromkeys(measure for figures in section.methods.values() for measure in figures)
        rows = [
            {"method": text(method)} | {measure: _figure(figures.get(measure)) for measure in measures}
            for method, figures in section.methods.items()
        ]
        say("", text(section.heading, "bold"), *map(text, section.notes), grid(rows))


def _figure(value: float | None) -> Text:
    """Four significant digits, and no exponent for a large number."""
    return text("" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:#.4g}")
