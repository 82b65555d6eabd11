"""What running a job costs around its ranking: start-up, Prefect, Dask, reruns and a bounded memory."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import copytree

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import nearkin.flows  # noqa: F401  It turns telemetry off for the empty flow too.
from benchmarks.catalogue import catalogue, write_job
from benchmarks.measure import NEARKIN, Cost, Row, command, first_run

# Both start as the command does, with its setting for the garbage collector.
LIST_LIBRARIES = """
import sys; from nearkin.cli import program; program()
print(*(name for name, module in sys.modules.items() if getattr(module, "__file__", None) and "nearkin" not in name))
"""
IMPORT = "import sys, nearkin.cli as cli; cli.main = lambda: list(map(__import__, sys.argv[1:])); cli.program()"
EMPTY_FLOW = "from prefect import flow; flow(lambda: None, name='empty')()"


def rows(folder: Path) -> Iterator[Row]:
    yield from _starting(folder)
    yield from _many_sources(folder)


def _starting(folder: Path) -> Iterator[Row]:
    for flag in ("--help", "--version"):
        yield Row(f"`nearkin {flag}`", command(NEARKIN, flag, repeats=5))

    recipes = copytree(Path(__file__).parents[1] / "data" / "recipes", folder / "recipes") / "job.yaml"
    listed = subprocess.run([sys.executable, "-c", LIST_LIBRARIES, "run", recipes, "--direct"], capture_output=True)
    imports = command(sys.executable, "-c", IMPORT, *listed.stdout.decode().splitlines()[-1].split(), repeats=5)
    direct = first_run(recipes, "--direct", repeats=5)
    yield Row("the recipe example, `--direct`", direct, "importing the libraries that it loads", imports)

    # The first of these creates Prefect's database.
    empty = command(sys.executable, "-c", EMPTY_FLOW, repeats=2, patience=60)
    large = write_job(folder / "large", catalogue(100_000, 1), catalogue(100_000, 2))
    for work, job in {"the recipe example": recipes, "catalogue 100,000 × 100,000": large}.items():
        both = Cost(first_run(job, "--direct", repeats=2, patience=60).seconds + empty.seconds)
        yield Row(f"{work}, as a flow", first_run(job, repeats=1), "`--direct` + an empty flow", both)


def _many_sources(folder: Path) -> Iterator[Row]:
    job = write_job(folder / "many", catalogue(1, 1), catalogue(100_000, 2))
    work = "{} sources × 100,000 targets"

    _write_sources(job, 1)
    million = first_run(job, "--direct", "--memory", "2GB", repeats=1)
    yield Row(work.format("1M") + ", `--direct --memory 2GB`", million, note=_by_step(job))
    again = [NEARKIN, "run", job, "--direct"]
    yield Row("the same again, unchanged", command(*again, repeats=1), "the first run", million)
    _write_sources(job, 1, changed=1000)
    changed = command(*again, repeats=1)
    yield Row("the same again, 1,000 sources changed", changed, "the first run", million, note=_by_step(job))

    _write_sources(job, 2)
    yield _two_workers(job, work.format("2M"))
    uniform = write_job(folder / "uniform", catalogue(10**6, 1, uniform=True), catalogue(10**6, 2, uniform=True))
    yield _two_workers(uniform, "uniform catalogue 1M²")

    _write_sources(job, 10)
    cost = first_run(job, "--direct", "--memory", "2GB", repeats=1)
    scaled = Cost(10 * million.seconds)
    yield Row(work.format("10M") + ", `--direct --memory 2GB`", cost, "10 × the run of 1M", scaled, note=_by_step(job))


def _two_workers(job: Path, work: str) -> Row:
    ranking = {}
    for workers in (1, 2):
        first_run(job, "--workers", workers, "--threads", workers, repeats=1)
        ranking[workers] = Cost(_seconds(job)["rank"])
    return Row(f"{work}, the rank step on 2 workers", ranking[2], "1 worker", ranking[1], note="1 thread each")


def _write_sources(job: Path, millions: int, changed: int = 0) -> None:
    with pq.ParquetWriter(job.with_name("source.parquet"), catalogue(1, 1).schema) as writer:
        for million in range(millions):
            table = catalogue(10**6, 10 + million)
            numbers = np.arange(10**6) + million * 10**6
            moved = table["n0"].to_numpy().copy()
            moved[np.random.default_rng(0).choice(10**6, changed, replace=False)] += 0.1
            table = table.set_column(0, "id", pa.array(numbers).cast(pa.string()))
            writer.write_table(table.set_column(1, "n0", pa.array(moved)))


def _seconds(job: Path) -> dict[str, float]:
    with duckdb.connect(job.with_suffix(".duckdb"), read_only=True) as db:
        return json.loads(db.execute("select seconds from runs order by run desc").fetchall()[0][0])


def _by_step(job: Path) -> str:
    return ", ".join(f"{step} {seconds:.1f} s" for step, seconds in _seconds(job).items())
