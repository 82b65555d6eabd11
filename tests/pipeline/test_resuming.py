"""A run that was killed or interrupted loses only the partition that it was working on."""

import os
import shutil
import signal
import subprocess
import sys

from support.shop import Shop, assert_as_fresh, ranked_by, rows

import nearkin

RANK = "nearkin.tasks.pipeline.runner.Ranking.rank"


def test_a_killed_run_resumes(shop):
    assert shop.status(killed_at=RANK, nth=3) == -signal.SIGKILL
    assert ranked_by(shop) == {"s8", "s9", "s10", "s11"}
    assert_as_fresh(shop)


def test_partitions_that_are_stale_or_cut_short_are_not_used(shop):
    shop.status(killed_at=RANK, nth=3)
    shop.restock()
    shop.status(killed_at=RANK, nth=3)
    [first, _] = shop.folder.glob("**/neighbours.parquet")
    os.truncate(first, 100)
    assert len(ranked_by(shop)) == 8
    assert_as_fresh(shop)


def test_a_partition_with_a_zeroed_block_is_not_used(tmp_path):
    shop = Shop(tmp_path / "shop", sources=400)
    shop.status("--partition-rows", "200", killed_at=RANK, nth=2)
    [kept] = shop.folder.glob("**/neighbours.parquet")
    with kept.open("r+b") as file:
        file.seek(kept.stat().st_size * 2 // 3)
        file.write(bytes(512))
    assert len(ranked_by(shop, partition_rows=200)) == 400
    assert_as_fresh(shop)


def test_a_ratings_job_resumes_in_its_recommend_step(shop, examples, tmp_path, capsys):
    shutil.copytree(examples / "films", shop.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.duckdb*"))
    assert shop.status("--partition-rows", "2", killed_at=RANK, nth=6) == -signal.SIGKILL
    finished = {step: len(list(shop.folder.glob(f"**/{step}/*/*/tables.json"))) for step in ("rank", "recommend")}
    assert finished == {"rank": 3, "recommend": 2} and not shop.out.exists()
    assert shop.run(partition_rows=2).counts["resumed_partitions"] == 5
    nearkin.run(shop.job, out=tmp_path / "fresh.duckdb")
    for table in ("neighbours", "recommendations"):
        assert shop.rows(f"from {table}") == rows(tmp_path / "fresh.duckdb", f"from {table}") != []


ENDLESS = "select sum(hash(a.range, b.range)) from range(10000000) a, range(10000000) b"
BUSY_STEP = f"""
import sys, duckdb
from concurrent.futures import ThreadPoolExecutor
from nearkin.cli import program
from nearkin.tasks.neighbours.work import NeighboursWork

def busy():
    db = duckdb.connect(config={{"threads": 1}})
    print(flush=True)
    db.execute("{ENDLESS}")

def prepare(work):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(busy).result()

NeighboursWork.prepare = prepare
sys.exit(program())
"""


def test_ctrl_c_stops_a_step_whose_threads_are_busy(shop):
    words = [sys.executable, "-c", BUSY_STEP, "run", shop.job, "--direct"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            run.stdout.readline()
            run.send_signal(signal.SIGINT)
            assert run.wait(30) == 130
        finally:
            run.kill()
        assert "Traceback" not in run.stderr.read()
    shop.run()
    assert not shop.litter()
