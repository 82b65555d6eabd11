"""Makes and runs small ratings jobs."""

import random

import numpy as np
import pyarrow as pa

from nearkin import Result
from nearkin.schemas.job import parse_job
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline.steps import rank_in_memory, run_job

ENGINES = ["sql", "index"]


def flat(**users):
    return {(user, item): rating for user, row in users.items() for item, rating in row.items()}


def drawn(seed, users, items, share, scale):
    draw = random.Random(seed)
    pairs = [(f"u{user}", f"i{item}") for user in range(users) for item in range(items) if draw.random() < share]
    draw.shuffle(pairs)
    return {pair: draw.choice(scale) for pair in pairs}


def two_tastes(users=200, items=60, share=0.3):
    """Even users give even items 4 or 5 and odd items 1 or 2. Odd users do the reverse."""
    draw = np.random.default_rng(0)
    return {
        (f"u{user}", f"i{item}"): int(draw.integers(1, 3)) + 3 * (user % 2 == item % 2)
        for user in range(users)
        for item in range(items)
        if draw.random() < share
    }


def job_of(ratings, implicit=False, **keys):
    columns = {
        "user_id": pa.array([user for user, _ in ratings], pa.string()),
        "item_id": pa.array([item for _, item in ratings], pa.string()),
        "rating": pa.array(list(ratings.values()), pa.float64()),
    }
    return parse_job({"ratings": {"data": pa.table(columns), "rating": None if implicit else "rating"}, **keys})


def listed(job, engine="sql", **options):
    rows = rank_in_memory(job, Options(engine, **options))["neighbours"].to_pylist()
    return sorted((tuple(row.values()) for row in rows), key=lambda row: (row[0], row[2]))


def result_of(job, folder, engine="sql", **options):
    out = folder / f"result{len(list(folder.iterdir()))}.duckdb"
    run_job(job, out, Options(engine, **options))
    return Result(out)


def rows(result, query):
    return [tuple(row.values()) for row in result.sql(query).to_pylist()]
