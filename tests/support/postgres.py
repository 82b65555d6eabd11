"""A real PostgreSQL server on a free loopback port, and an SQLite file that answers in the same way.

PostgreSQL's tests skip where it is not installed. NEARKIN_POSTGRES names the folder with `initdb`, if not Debian's.
"""

import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import adbc_driver_postgresql.dbapi as adbc
import pytest

PASSWORD = "s3cret-w0rd"


def programs():
    named = os.environ.get("NEARKIN_POSTGRES")
    found = [Path(named, "initdb")] if named else [*Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    initdb = max(found, default=shutil.which("initdb"))
    return initdb and Path(initdb).resolve().parent


class PostgresServer:
    def __init__(self, folder):
        self.folder, self.numbers = folder, count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        # PostgreSQL refuses to run as root.
        self.account = "nobody" if os.getuid() == 0 else None
        (folder / "password").write_text(PASSWORD)
        if self.account:
            shutil.chown(folder, self.account)
        self._run("initdb", "-Unearkin", "--pwfile=password", "-Apassword", "-EUTF8", "--no-locale", "--no-sync")

    def _run(self, program, *words):
        command = [programs() / program, "-Ddata", *words]
        subprocess.run(command, cwd=self.folder, user=self.account, check=True, stdout=subprocess.DEVNULL)

    def start(self, *, fsync=False):
        settings = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={fsync}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", settings)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def create_database(self):
        name = f"shop{next(self.numbers)}"
        PostgresDatabase(self, "postgres")(f"create database {name}")
        return PostgresDatabase(self, name)


class ShopDatabase:
    def __call__(self, *statements):
        """Runs statements, and returns the rows of the last."""
        with self.session() as run:
            return run(*statements)

    @contextmanager
    def session(self):
        """A function that runs statements in the same way, all on one connection."""
        with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
            yield lambda *statements: [cursor.execute(statement).fetchall() for statement in statements][-1]


class SqliteDatabase(ShopDatabase):
    begin_snapshot = "begin"

    def __init__(self, path):
        self.url = str(path)

    def connect(self):
        return sqlite3.connect(self.url, timeout=0, isolation_level=None)


class PostgresDatabase(ShopDatabase):
    begin_snapshot, password = "begin isolation level repeatable read", PASSWORD

    def __init__(self, server, name):
        self.server, self.name = server, name
        self.url = f"postgresql://nearkin@127.0.0.1:{server.port}/{name}"
        self.url_with_password = self.url.replace("@", f":{PASSWORD}@")

    def connect(self):
        """A statement that has to wait for a lock fails."""
        return adbc.connect(f"{self.url_with_password}?options=-clock_timeout%3D2s", autocommit=True)


@contextmanager
def running_server(**settings):
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = PostgresServer(Path(folder))
        server.start(**settings)
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres_server():
    if not programs():
        pytest.skip("PostgreSQL is not installed")
    with running_server() as server:
        yield server


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """A new database. libpq finds its password in the environment."""
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    return postgres_server.create_database()


@pytest.fixture
def sqlite(tmp_path):
    return SqliteDatabase(tmp_path / "a shop?.db")


@pytest.fixture
def postgres_defaults(postgres_server, monkeypatch):
    """Makes the tests' server the one that `psql` and `postgresql:///shop` reach, and gives it that database."""
    PostgresDatabase(postgres_server, "postgres")("drop database if exists shop", "create database shop")
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    settings = {"PGHOST": "127.0.0.1", "PGPORT": postgres_server.port, "PGUSER": "nearkin", "PGPASSWORD": PASSWORD}
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PATH", str(programs()), prepend=os.pathsep)
