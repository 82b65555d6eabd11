"""The command line's exit statuses, its limits, and what the wheel holds."""

import subprocess
import sys

import pytest

from nearkin.cli import COMMANDS, main


def imported_by(*words):
    script = "import sys; from nearkin.cli import main; assert main(sys.argv[1:]) == 0; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, *map(str, words)], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_no_library():
    assert not imported_by("--help") & {"duckdb", "pyarrow", "pydantic", "prefect"}


def test_a_small_direct_run_loads_neither_prefect_nor_numba(shop):
    assert not imported_by("run", shop.job, "--direct") & {"prefect", "numba"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    assert main([command, "--help"]) == 0
    assert f"nearkin {command}" in capsys.readouterr().out


def test_check_writes_nothing(shop, capsys):
    assert main(["check", str(shop.job)]) == 0
    shop.target[4]["size"] = "huge"
    shop.save()
    assert main(["check", str(shop.job)]) == 2
    assert '"huge"' in capsys.readouterr().err
    assert not shop.out.exists() and not shop.litter()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--direct --engine fast", "engine"),
        ("--direct --threads 0", "threads"),
        ("--direct --memory lots", "memory"),
        ("--direct --memory 2", "memory"),
        ("--direct --partition-rows 0", "partition_rows"),
        ("--direct --workers 2", "--direct"),
        ("--workers 0", "workers"),
        ("--workers 2 --dask tcp://127.0.0.1:1", "one of them"),
        ("--workers 2 --work s3://me:hunter2@bucket/work", "credentials"),
    ],
)
def test_a_bad_option_is_refused(shop, capsys, words, named):
    assert main(["run", str(shop.job), *words.split()]) == 2
    said = capsys.readouterr().err
    assert named in said and "hunter2" not in said
    assert not shop.out.exists()
