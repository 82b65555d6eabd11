"""Whatever happens to a run, the old result or the new one is there, whole."""

import json
import os
import shutil
import signal
import threading
from contextlib import nullcontext

import duckdb
import pyarrow.parquet as pq
import pytest
from support.shop import client

import nearkin
from nearkin.cli import main
from nearkin.schemas.errors import JobError
from nearkin.tasks.pipeline.runner import Runner

WORK = "nearkin.tasks.neighbours.work.NeighboursWork"


@pytest.fixture
def stale(shop):
    """A shop whose result is out of date, and that result's rows."""
    shop.run()
    old = shop.rows()
    shop.restock()
    assert old != shop.expected()
    return old


def parquet_rows(shop):
    table = pq.read_table(shop.folder / "job.duckdb.tables" / "neighbours.parquet")
    return sorted((tuple(row.values()) for row in table.to_pylist()), key=repr)


@pytest.mark.parametrize(
    ("killed_at", "nth", "published"),
    [
        (f"{WORK}.ingest", 1, False),
        (f"{WORK}.validate", 1, False),
        (f"{WORK}.prepare", 1, False),
        ("nearkin.tasks.pipeline.store.write_parquet", 2, False),
        (f"{WORK}.publish", 1, False),
        ("nearkin.tasks.publish.destination.flush", 1, False),
        ("nearkin.tasks.publish.destination.flush", 2, True),
    ],
)
def test_a_kill_at_any_step(shop, stale, killed_at, nth, published):
    assert shop.status(killed_at=killed_at, nth=nth) == -signal.SIGKILL
    assert shop.rows() == (shop.expected() if published else stale)
    shop.run()
    assert shop.rows() == shop.expected()
    assert not shop.litter()


@pytest.mark.parametrize("file_bytes", [100, 8_000, 300_000])
def test_a_full_disk(shop, stale, file_bytes):
    assert shop.status(file_bytes=file_bytes) == 1
    assert shop.rows() == stale
    shop.run()
    assert shop.rows() == shop.expected()
    assert not shop.litter()


def test_a_fault_in_the_data(shop, stale):
    shop.source[1]["id"] = "s0"
    shop.save()
    assert main(["run", str(shop.job), "--direct"]) == 2
    assert shop.rows() == stale
    assert not shop.litter()


def test_a_failed_check_keeps_the_old_result_and_the_ranked_rows(shop, stale, capsys):
    shop.keys["checks"] = {"max_churn": 0.1, "sql": {"some": "from neighbours where false"}}
    shop.save()
    words = ["run", str(shop.job), "--direct", "--partition-rows", "4"]
    assert main(words) == main(words) == 2
    assert "--accept" in capsys.readouterr().err
    assert shop.rows() == stale
    assert main([*words, "--accept"]) == 0
    said = capsys.readouterr().out
    assert "resumed partitions 3" in said and 'failed "max_churn"' in said
    assert shop.rows() == shop.expected()
    [(checks,)] = shop.rows("select checks from runs where run = 2")
    assert {check["name"]: check["passed"] for check in json.loads(checks)} == {"max_churn": False, "some": True}
    assert not shop.litter()


def test_runs_at_once_take_turns(shop, stale):
    processes = [shop.start("--force") for _ in range(3)]
    for process in processes:
        process.join(60)
    assert [process.exitcode for process in processes] == [0, 0, 0]
    assert shop.rows() == shop.expected()
    assert shop.rows("select run from runs") == [(1,), (2,), (3,), (4,)]
    assert not shop.litter()


def test_a_read_only_client_blocks_nothing(shop, stale):
    with client(shop.out, read_only=True):
        shop.run(wait=0)
    assert shop.rows() == shop.expected()


def test_a_client_that_can_write_costs_no_finished_work(shop, stale, capsys):
    with client(shop.out, read_only=False) as holder:
        assert main(["run", str(shop.job), "--direct", "--wait", "0.3", "--partition-rows", "4"]) == 1
    assert f"PID {holder.pid}" in capsys.readouterr().err
    assert shop.rows() == stale
    assert shop.run().counts["resumed_partitions"] == 3
    assert shop.rows() == shop.expected()
    assert not shop.litter()


def test_a_run_waits_for_a_client_and_keeps_what_it_wrote(shop, stale):
    with client(shop.out, read_only=False, then="create table notes as select 'late'") as holder:
        shop.run(Runner(lambda news: "Waiting" in news and threading.Timer(0.1, holder.stdin.close).start()))
    assert shop.rows() == shop.expected()
    assert shop.rows("from notes") == [("late",)]


def test_a_client_in_the_same_process_is_not_written_over(shop, stale):
    with duckdb.connect(shop.out) as db:
        with pytest.raises(nearkin.RunError, match="open for writing"):
            shop.run(wait=0)
        db.execute("create table notes as select 'late'")
    shop.run()
    assert shop.rows("from notes") == [("late",)]


def test_what_a_killed_client_had_committed_survives(shop, stale):
    with client(shop.out, read_only=False, then="create table notes as select 'logged'") as holder:
        holder.kill()
    assert shop.litter() == {"job.duckdb.wal"}
    shop.run()
    assert shop.rows("from notes") == [("logged",)]
    assert not shop.litter()


@pytest.mark.parametrize("reader", [False, True])
def test_a_killed_clients_log_survives_a_kill_at_the_rename(shop, stale, reader):
    with client(shop.out, read_only=False, then="create table notes as select 'logged'") as holder:
        holder.kill()
    with client(shop.out, read_only=True) if reader else nullcontext():
        # With a reader the log cannot be checkpointed, and the first rename sets it aside.
        assert shop.status(killed_at="pathlib.Path.replace", nth=1 + reader) == -signal.SIGKILL
        assert reader or shop.rows("from notes") == [("logged",)]
        shop.run(wait=0)
    assert shop.rows("from notes") == [("logged",)]
    assert shop.rows() == shop.expected()
    assert not shop.litter()


def test_users_own_objects_survive(shop, stale):
    with duckdb.connect(shop.out) as db:
        db.execute("""
            create schema mine; create sequence serial; create type mood as enum ('good', 'bad');
            create table mine."my notes" (n int primary key default nextval('serial'), mood mood);
            insert into mine."my notes" (mood) values ('good'); comment on table mine."my notes" is 'kept';
            create table recommendations as select 'by hand';
            create macro best(r) as r = 1; create view firsts as from neighbours where best(rank);
            create table gone (x int); create view broken as from gone; drop table gone;
        """)
    shop.run()
    shop.run(force=True)
    assert shop.rows("from firsts") == [row for row in shop.expected() if row[2] == 1]
    assert shop.rows("from recommendations") == [("by hand",)]
    assert shop.rows("select comment from duckdb_tables() where schema_name = 'mine'") == [("kept",)]
    with duckdb.connect(shop.out) as db:
        db.execute("""insert into mine."my notes" (mood) values ('bad')""")
    assert shop.rows('from mine."my notes"') == [(1, "good"), (2, "bad")]


def test_a_users_table_is_not_replaced_by_one_of_the_same_name(shop, stale):
    with duckdb.connect(shop.out) as db:
        db.execute("create table rejected as select 'mine'")
    shop.source[0]["size"] = "large"
    shop.keys |= {"on_bad_rows": "quarantine", "max_bad_share": 0.5}
    shop.save()
    with pytest.raises(JobError, match='"rejected" was added to the result'):
        shop.run()
    assert shop.rows("from rejected") == [("mine",)]


def test_quarantined_rows_are_published(shop):
    shop.source[0]["size"] = "large"
    shop.keys |= {"on_bad_rows": "quarantine", "max_bad_share": 0.5}
    shop.save()
    assert shop.run().counts["rejected"] == 1
    assert "large" in str(shop.rows("from rejected"))
    assert ("s0",) not in shop.rows("select source_id from neighbours")
    del shop.source[0]
    shop.save()
    shop.run()
    assert shop.rows("select reasons from rejected") == []


def test_a_private_result_stays_private(shop, stale):
    shop.out.chmod(0o600)
    shop.run()
    assert shop.out.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.geteuid() and len(os.getgroups()) < 2, reason="this account has no second group")
def test_a_result_keeps_its_group(shop, stale):
    group = next(iter(set(os.getgroups()) - {os.getegid()}), 4242)
    os.chown(shop.out, -1, group)
    shop.keys["publish"] = "parquet"
    shop.save()
    shop.run()
    assert shop.out.stat().st_gid == (shop.folder / "job.duckdb.tables").stat().st_gid == group


@pytest.mark.parametrize("name", ["source.csv", "link", "job.yaml", "empty", "theirs.duckdb", "folder"])
def test_no_other_file_is_replaced(shop, name, capsys):
    (shop.folder / "link").symlink_to("target.csv")
    (shop.folder / "empty").touch()
    (shop.folder / "folder").mkdir()
    with duckdb.connect(shop.folder / "theirs.duckdb") as db:
        db.execute("create table runs as select 1 as format_version")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in shop.folder.iterdir()}

    before = files()
    assert main(["run", str(shop.job), "--direct", "--force", "--out", str(shop.folder / name)]) == 2
    assert "--out" in capsys.readouterr().err
    assert files() == before


def test_a_result_that_is_also_an_input_is_not_replaced(shop):
    shop.run()
    shop.keys["target"] = {"path": "job.duckdb", "table": "target"}
    shop.save()
    with pytest.raises(JobError, match="is an input"):
        shop.run()


def test_parquet_files_change_all_at_once(shop):
    shop.keys["publish"] = "parquet"
    shop.save()
    shop.run()
    old = shop.expected()
    shop.restock()
    assert shop.status(killed_at="nearkin.tasks.publish.parquet.flush", nth=3) == -signal.SIGKILL
    assert parquet_rows(shop) == old
    with (shop.folder / "job.duckdb.tables" / "neighbours.parquet").open("r+b") as reader:
        os.lockf(reader.fileno(), os.F_LOCK, 0)
        assert shop.status() == 0
    assert parquet_rows(shop) == shop.expected()
    names = {path.stem for path in (shop.folder / "job.duckdb.tables").iterdir()}
    assert names == {"neighbours", "source", "target", "runs", "changes"}
    assert len(shop.litter()) == 2

    shutil.rmtree((shop.folder / "job.duckdb.tables").resolve())
    assert not shop.run().unchanged
    assert shop.run().unchanged
    assert parquet_rows(shop) == shop.expected()


def test_any_folder_name_will_do(shop):
    shop.out = shop.folder / "it's [a]=1 * lock" / "new" / "résultat.db"
    shop.run()
    assert shop.rows() == shop.expected()
