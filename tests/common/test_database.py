import logging
import os
from pathlib import Path

import duckdb
import psutil
import pytest

from nearkin.cli import main
from nearkin.tasks.common.database import borrowed, connect
from nearkin.tasks.common.options import Options, given


def test_memory_and_threads_reach_duckdb():
    with connect(given(memory="2GiB", threads=3)) as db:
        assert db.rows("select current_setting('memory_limit'), current_setting('threads')") == [("1.0 GiB", 3)]
    assert given(memory="2G").memory == given(memory="2 GB").memory == 2 * 10**9


def test_the_defaults_fit_the_machine():
    assert 1 <= Options().threads <= os.cpu_count()
    assert 10**8 < Options().memory <= 0.75 * psutil.virtual_memory().total


def test_spill_files_are_private_and_go_with_the_connection():
    with connect(given(memory="100MB", threads=1)) as db:
        db.execute("create table big as select random() as a, random() as b from range(4_000_000)")
        [spill, *_] = (Path(path) for (path,) in db.rows("select path from duckdb_temporary_files()"))
        private = spill.parent.parent
        assert private.stat().st_mode & 0o077 == 0
    assert not private.exists()


def test_a_borrowed_database_is_empty_and_has_one_user():
    with borrowed(Options()) as first:
        first.execute("create table mine as select 1; create schema own; create table own.more as select 2")
        with borrowed(Options()) as second:
            assert second.rows("from duckdb_tables()") == []
    with borrowed(Options()) as third:
        assert third.rows("from duckdb_tables()") == []


@pytest.mark.parametrize("method", ["execute", "rows", "table", "types"])
def test_an_error_carries_its_query(method):
    with connect() as db, pytest.raises(duckdb.CatalogException) as caught:
        getattr(db, method)("from nowhere")
    assert caught.value.__notes__ == ["The query was:\nfrom nowhere"]


def test_verbose_prints_each_query(examples, tmp_path, capsys):
    run = ["run", str(examples / "recipes/job.yaml"), "--direct", "--force", "--out", str(tmp_path / "a.duckdb")]
    assert main([*run, "--verbose"]) == 0
    assert "create view contributions" in capsys.readouterr().err
    assert main(run) == 0
    assert "create view" not in capsys.readouterr().err
    assert not logging.getLogger("nearkin.sql").isEnabledFor(logging.DEBUG)
