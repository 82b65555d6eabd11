"""A small job whose tables a test can change, and ways to run it that stop where a test wants."""

import csv
import multiprocessing
import os
import pkgutil
import random
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
from ruamel.yaml import YAML

import nearkin
from nearkin.cli import main
from nearkin.schemas.job import load_job
from nearkin.tasks.common.options import Options
from nearkin.tasks.pipeline.runner import Runner
from nearkin.tasks.pipeline.steps import rank_in_memory, run_job

BIN = Path(sys.executable).parent
ATTRIBUTES = {"size": {"type": "numeric"}, "colour": {"type": "categorical"}, "aisle": {"type": "hierarchy"}}


def things(prefix, count, seed):
    draw = random.Random(seed)
    return [
        {
            "id": f"{prefix}{i}",
            "size": draw.choice(["", *range(40)]),
            "colour": draw.choice(["red", "green", "blue", ""]),
            "aisle": draw.choice(["a>b>c", "a>b>d", "a>e", "f>c"]),
        }
        for i in range(count)
    ]


class Shop:
    """Change `source`, `target` or `keys`, and `save`."""

    def __init__(self, folder, sources=12, targets=30):
        self.folder, self.job, self.out = folder, folder / "job.yaml", folder / "job.duckdb"
        self.source, self.target = things("s", sources, 1), things("t", targets, 2)
        self.keys = {"source": {"path": "source.csv"}, "target": {"path": "target.csv"}, "k": 3}
        folder.mkdir(exist_ok=True)
        self.save()

    def save(self):
        for name, rows in {"source": self.source, "target": self.target}.items():
            with (self.folder / f"{name}.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
        YAML().dump({"attributes": ATTRIBUTES} | self.keys, self.job)

    def restock(self):
        self.target = things("t", len(self.target), 3)
        self.save()

    def run(self, runner=None, force=False, **options):
        return run_job(load_job(self.job), self.out, Options(**{"partition_rows": 4} | options), runner, force=force)

    def expected(self):
        """The job's neighbours as it stands, ranked with no file and nothing kept."""
        ranked = rank_in_memory(load_job(self.job))["neighbours"]
        return sorted((tuple(row.values()) for row in ranked.to_pylist()), key=repr)

    def rows(self, query="from neighbours"):
        return rows(self.out, query)

    def litter(self):
        return {path.name for path in self.folder.iterdir()} - {"job.yaml", "job.duckdb", "source.csv", "target.csv"}

    def start(self, *words, **faults):
        """`nearkin run --direct` in a process of its own."""
        size = [] if "--partition-rows" in words else ["--partition-rows", "4"]
        words = ["run", str(self.job), "--direct", *size, *words]
        process = _PROCESSES.Process(target=_faulty_run, args=[words], kwargs=faults)
        process.start()
        return process

    def status(self, *words, **faults):
        process = self.start(*words, **faults)
        process.join(60)
        return process.exitcode


class Watching(Runner):
    """Notes which source rows are ranked."""

    def __init__(self):
        super().__init__()
        self.ranked = []

    def rank(self, ranking, partitions):
        partitions = list(partitions)
        self.ranked += [source for _, partition in partitions for source in partition["source_id"].to_pylist()]
        return super().rank(ranking, iter(partitions))


def ranked_by(shop, **keys):
    runner = Watching()
    shop.run(runner, **keys)
    return set(runner.ranked)


def assert_as_fresh(shop):
    fresh = shop.folder.parent / "fresh.duckdb"
    fresh.unlink(missing_ok=True)
    nearkin.run(shop.job, out=fresh)
    with duckdb.connect(shop.out, read_only=True) as ours, duckdb.connect(fresh, read_only=True) as theirs:
        for table in ("neighbours", "source", "target", "contributions"):
            found, expected = (sorted(db.execute(f"from {table}").fetchall(), key=repr) for db in (ours, theirs))
            assert found == expected


def rows(result, query):
    with duckdb.connect(result, read_only=True) as db:
        return sorted(db.execute(query).fetchall(), key=repr)


# Forks of one process that has the libraries loaded, since each would take a second to load them.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "nearkin.cli",
        "nearkin.tasks.pipeline.steps",
        "nearkin.tasks.neighbours.ranker",
        "nearkin.tasks.neighbours.work",
        "nearkin.tasks.ratings.work",
        "pandas",
        "nearkin.tasks.validate.table",
    ]
)


def _faulty_run(words, killed_at=None, nth=1, file_bytes=None):
    """Is killed on the nth call of the function named `killed_at`, or can write no file past `file_bytes`."""
    if killed_at:
        home, _, name = killed_at.rpartition(".")
        owner, calls = pkgutil.resolve_name(home), []
        function = getattr(owner, name)

        def fatal(*args, **keys):
            calls.append(name)
            if len(calls) == nth:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*args, **keys)

        setattr(owner, name, fatal)
    if file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    try:
        sys.exit(main(words))
    except Exception:
        sys.exit(99)


@contextmanager
def client(result, *, read_only, then="select 1"):
    """Another process that has the result open, and has run `then`."""
    script = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == 'True');"
        "db.execute(sys.argv[3]).fetchall(); print(flush=True); sys.stdin.read(); db.close()"
    )
    words = [sys.executable, "-c", script, result, str(read_only), then]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process
