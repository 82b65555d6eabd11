"""The command line's exit statuses, its limits, and what the wheel holds."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from nearkin.cli import COMMANDS, main
from nearkin.tasks.common import machine
from nearkin.tasks.common.database import connect
from nearkin.tasks.common.options import given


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


def test_memory_and_threads_reach_duckdb():
    with connect(given(memory="2GiB", threads=3)) as db:
        limits = db.rows("select current_setting('memory_limit'), current_setting('threads')")
    assert limits == [("1.0 GiB", 3)]
    assert given(memory="2G").memory == given(memory="2 GB").memory == 2 * 10**9


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"cpu.max": "50000 100000", "memory.max": "400000000"}),
        (
            "0::/pod/box",
            {
                "pod/cpu.max": "100000 100000",
                "pod/memory.max": "400000000",
                "pod/box/cpu.max": "max 100000",
                "pod/box/memory.max": "max",
            },
        ),
        (
            "4:memory:/docker/1\n1:cpu,cpuacct:/docker/1",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "400000000",
            },
        ),
    ],
)
def test_the_defaults_keep_to_a_containers_limits(tmp_path, monkeypatch, membership, files):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    assert (machine.cores.__wrapped__(), machine.default_memory.__wrapped__()) == (1, 300_000_000)


def test_the_wheel_holds_every_source_file(examples, tmp_path):
    root, copy = examples.parent, tmp_path / "copy"
    folders = {"nearkin": "nearkin"} | {name: f"nearkin/{name}" for name in ("flows", "schemas", "sql", "tasks")}
    for folder in folders:
        shutil.copytree(root / folder, copy / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, copy)
    expected = {
        f"{home}/{path.relative_to(copy / folder)}"
        for folder, home in folders.items()
        for path in (copy / folder).rglob("*")
        if path.is_file()
    }
    subprocess.run(["uv", "build", "--wheel", "--quiet"], cwd=copy, check=True)
    [wheel] = (copy / "dist").glob("*.whl")
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("nearkin/")} == expected
