"""Adds the ratings and the fitted model to a result that holds the neighbours and the top lists."""

import numpy as np
import pyarrow as pa

from nearkin import sql
from nearkin.schemas.job.ratings import RatingsJob
from nearkin.tasks.common.database import Connection
from nearkin.tasks.common.sparse import column_counts, lengths, to_table
from nearkin.tasks.common.work import Tables
from nearkin.tasks.ratings.fitted import settings_table, vector_column
from nearkin.tasks.ratings.model import Model
from nearkin.tasks.ratings.models.recency import recent_period


def model_tables(model: Model, allowed: np.ndarray) -> Tables:
    """The tables that every ratings job has, as `fitted.py` lists them."""
    matrix, ratings, baseline = model.matrix, model.ratings, model.baseline
    items = _side(matrix.items, column_counts(ratings), baseline.items)
    items |= {"allowed": allowed, "popularity": model.popularity}
    settings = settings_table(baseline.mean, model.choices)
    if model.choices.half_life:
        days, latest = recent_period(matrix, model.choices.half_life)
        items["recent"] = np.bincount(ratings.indices[latest], minlength=ratings.shape[1]).astype(np.int32)
        settings = settings.append_column("recent_days", pa.array([days], pa.float64()))
    return {
        "users": pa.table(_side(matrix.users, lengths(ratings), baseline.users)),
        "items": pa.table(items),
        "ratings": to_table(ratings, "user", "item", "rating"),
        "settings": settings,
    }


def _side(ids: pa.Array, counts: np.ndarray, terms: np.ndarray) -> dict[str, pa.Array]:
    codes = np.arange(len(ids), dtype=np.int32)
    return {"code": codes, "id": ids, "ratings": counts.astype(np.int32), "baseline": vector_column(terms[:-1])}


def publish(db: Connection, job: RatingsJob, tables: Tables, described: Tables, blanks: int) -> dict[str, float]:
    """`described` has the `label` and the own columns of the users and items, where the job names their tables."""
    tables, own = dict(tables), [side for side, rows in described.items() if rows.num_columns > 1]
    for side in ("users", "items"):
        labels = described[side][0] if side in described else pa.nulls(len(tables[side]), pa.string())
        tables[side] = tables[side].add_column(2, "label", labels)
        if side in own:
            tables[side] = tables[side].append_column("own", described[side].remove_column(0).to_struct_array())
    for name, table in tables.items():
        db.register(f"fitted.{name}", table)
    values = {"own": own, "neighbours_of": job.neighbours_of}
    db.execute(sql.render("ratings/publish", tables=list(tables), **values))

    counts: dict[str, float] = {name: len(tables[name]) for name in ("users", "items", "ratings")}
    counts["sparsity"] = 1 - counts["ratings"] / (counts["users"] * counts["items"] or 1)
    if blanks:
        counts["blank_ratings"] = blanks
    for name in ("neighbours", "recommendations"):
        [(counts[name],)] = db.rows(f"select count(*) from result.{name}")
    return counts
