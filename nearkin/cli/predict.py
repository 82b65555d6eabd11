from pathlib import Path


def predict(
    result: Path, pairs: Path, /, *, out: Path, user: str | None = None, item: str | None = None, force: bool = False
) -> None:
    """Add a predicted rating to each row of a table of users and items.

    Parameters
    ----------
    result
        The result of a ratings job.
    pairs
        A table with a user and an item in each row.
    out
        The file to write: .csv, .parquet, .xlsx or .jsonl.
    user
        The column with the user. Default: as in the job.
    item
        The column with the item. Default: as in the job.
    force
        Replace the file if it exists.
    """
    from nearkin.schemas.errors import JobError
    from nearkin.schemas.job.ratings import RatingsJob
    from nearkin.tasks.common.atomic import drafted
    from nearkin.tasks.common.options import Options
    from nearkin.tasks.publish.result_file import open_result
    from nearkin.tasks.results.export.writers import WRITERS
    from nearkin.tasks.results.predicted_ratings import StoredPredictor

    if out.suffix.lower() not in WRITERS:
        raise JobError(f"{out}: the file's name must end in one of {', '.join(WRITERS)}.")
    db, job = open_result(result)
    with db:
        if not isinstance(job, RatingsJob):
            raise JobError(f"{result} is the result of a neighbours job. predict needs that of a ratings job.")
        inputs = [spec.path for spec in job.inputs().values() if spec.path]
        with drafted(out, force=force, keep=[result, pairs, *inputs]) as draft:
            rows = StoredPredictor(job, db, Options()).beside(pairs, user, item)
            WRITERS[out.suffix.lower()](db.register("predictions", rows), "from predictions", draft)
        [(fell_back,)] = db.rows("select count(*) from predictions where basis = 'baseline'")
    print(f"Wrote {out}: {len(rows):,} predictions, {fell_back:,} from the baseline alone.")
