from pathlib import Path


def predict(
    result: Path,
    pairs: Path | None = None,
    /,
    *,
    out: Path,
    label: str | None = None,
    categories: bool = False,
    user: str | None = None,
    item: str | None = None,
    force: bool = False,
) -> None:
    """Estimate a column from each row's neighbours, or predict users' ratings of items.

    Parameters
    ----------
    result
        The result of a job.
    pairs
        For a ratings job: a table with a user and an item in each row.
    out
        The file to write: .csv, .parquet, .xlsx or .jsonl.
    label
        For a neighbours job: the target's column. Numbers get the neighbours' mean, and other values their vote.
    categories
        Take a vote although the label holds numbers.
    user
        The column with the user. Default: as in the job.
    item
        The column with the item. Default: as in the job.
    force
        Replace the file if it exists.
    """
    from nearkin.schemas.errors import JobError
    from nearkin.tasks.common.atomic import drafted
    from nearkin.tasks.common.database import connect
    from nearkin.tasks.results import of_kind, opened
    from nearkin.tasks.results.estimate import estimate
    from nearkin.tasks.results.export.writers import WRITERS
    from nearkin.tasks.results.neighbours import NeighboursResult
    from nearkin.tasks.results.ratings import RatingsResult

    if out.suffix.lower() not in WRITERS:
        raise JobError(f"{out}: the file's name must end in one of {', '.join(WRITERS)}.")
    if (pairs is None) == (label is None):
        raise JobError("Give either --label COLUMN, for a neighbours job, or a table of pairs, for a ratings job.")
    reader = opened(result)
    inputs = [spec.path for spec in reader.job.inputs().values() if spec.path]
    with reader.db, drafted(out, force=force, keep=[result, *filter(None, [pairs]), *inputs]) as draft, connect() as db:
        if label is None:
            rows = of_kind(reader, RatingsResult, "predict PAIRS").predict(pairs, user, item)
            remark = f"{rows['basis'].to_pylist().count('baseline'):,} from the baseline alone"
        else:
            lists = of_kind(reader, NeighboursResult, "predict --label")
            rows = estimate(lists.job, lists.db, label, categories=categories)
            remark = f"{rows['prediction'].null_count:,} blank for want of a neighbour with a value"
        WRITERS[out.suffix.lower()](db.register("predictions", rows), "from predictions", draft)
    print(f"Wrote {out}: {len(rows):,} predictions, {remark}.")
