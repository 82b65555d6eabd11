"""Asking a finished result: `query`, SQL, `show`, `explain` and `report`."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

import nearkin
from benchmarks.catalogue import catalogue, write_job
from benchmarks.measure import NEARKIN, Cost, Row, call, command

ASKED = catalogue(200, seed=2).drop_columns("id").to_pylist()
SMALL, MEDIUM, LARGE = 20_000, 100_000, 1_000_000


def median(ask: Callable[[Any], object], questions: Iterable[object]) -> Cost:
    return Cost(statistics.median(call(lambda q=question: ask(q), repeats=1).seconds for question in questions))


def warm_up(ask: Callable[[Any], object], questions: Iterable[object]) -> str:
    start = time.perf_counter()
    for question in questions:
        ask(question)
    return f"median, after three first calls that took {time.perf_counter() - start:.1f} s"


def result_of(folder: Path, size: int) -> Path:
    job = write_job(folder / str(size), catalogue(size, seed=0), catalogue(size, seed=1))
    command(NEARKIN, "run", job, "--direct", repeats=1)
    return job.with_suffix(".duckdb")


def lookups(path: Path, size: int) -> Iterator[Row]:
    ids, of = [str(id) for id in range(7, size, size // 40)], f"{size:,} × {size:,}"
    with duckdb.connect(path, read_only=True) as db:
        lists, reasons = (
            median(lambda id, t=table: db.execute(f"from {t} where source_id = ?", [id]).fetchall(), ids)
            for table in ("neighbours", "contributions")
        )
    with nearkin.Result(path) as result:
        note = warm_up(result.show, ids[:3])
        yield Row(f"`Result.show`, {of}", median(result.show, ids), "SQL on `contributions`", reasons, note=note)
        bare = median(lambda id: result.show(id, reasons=False), ids)
        yield Row(f"`Result.show` with no reasons, {of}", bare, "SQL on `neighbours`", lists)
        by_sql = median(lambda id: result.sql("from neighbours where source_id = ?", [id]), ids)
        yield Row(f"`Result.sql` for one list, {of}", by_sql, "SQL on `neighbours`", lists)


def queries(path: Path, size: int) -> Iterator[Row]:
    with nearkin.Result(path) as result:
        for where in (None, "n0 > 0.5"):

            def ask(row: dict[str, Any], where: str | None = where) -> object:
                return result.query(row, where=where)

            note = warm_up(ask, ASKED[:3])
            work = f"`Result.query`{' with `where`' if where else ''}, {size:,} targets"
            yield Row(work, median(ask, ASKED[3:]), note=note)
        with ThreadPoolExecutor(2) as pool:
            together = call(lambda: list(pool.map(result.query, ASKED)), repeats=1)
        alone = call(lambda: list(map(result.query, ASKED)), repeats=1)
        yield Row(f"{len(ASKED)} such queries on two threads", together, "one thread", alone)


def report(path: Path, size: int) -> Row:
    cost = command(NEARKIN, "report", path, repeats=1)
    megabytes = path.with_suffix(".html").stat().st_size / 1e6
    return Row(f"`nearkin report`, {size:,} × {size:,}", cost, note=f"{megabytes:.1f} MB")


def rows(folder: Path) -> Iterator[Row]:
    paths = {size: result_of(folder, size) for size in (SMALL, MEDIUM, LARGE)}
    yield from lookups(paths[SMALL], SMALL)
    yield from lookups(paths[LARGE], LARGE)
    yield from queries(paths[LARGE], LARGE)
    words = [f"{column}={value}" for column, value in ASKED[0].items()]
    yield Row(f"`nearkin query`, {MEDIUM:,} targets", command(NEARKIN, "query", paths[MEDIUM], *words))
    yield Row(f"`nearkin show`, {LARGE:,} × {LARGE:,}", command(NEARKIN, "show", paths[LARGE], LARGE // 2))
    yield Row(f"`nearkin explain`, {LARGE:,} × {LARGE:,}", command(NEARKIN, "explain", paths[LARGE], LARGE // 2, 7))
    yield from (report(path, size) for size, path in paths.items())
