"""The installed `nearkin` program, with the Prefect server that it starts for itself."""

import os
import re
import signal
import sqlite3
import subprocess
from contextlib import contextmanager

import httpx
import psutil
import pytest
from filelock import FileLock
from support.services import Prefect, free_port, until

from nearkin.cli import main


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """No server is set up, and the environment names a proxy that is not running."""
    commands = Prefect(tmp_path_factory.mktemp("home"))
    commands.env = {name: value for name, value in commands.env.items() if not name.lower().endswith("_proxy")}
    commands.env["HTTP_PROXY"] = f"http://127.0.0.1:{free_port()}"
    return commands


def test_a_run_needs_no_set_up_and_leaves_no_server(shop, alone):
    words = ["nearkin", "run", shop.job, "--workers", 2]
    with alone.service(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        [server] = until(psutil.Process(run.pid).children)
        out, err = run.communicate()
    assert run.returncode == 0, err
    assert f"Wrote {shop.out}" in out and "Prefect" not in out
    steps = ["fingerprint", "ingest", "validate", "prepare", "cluster", "rank", "draft", "check", "publish"]
    assert [line for line in err.splitlines() if not line.startswith("rank: ")] == ["start Prefect", *steps]
    assert shop.rows() == shop.expected()
    assert not server.is_running() and not shop.litter()
    recorded = sqlite3.connect(f"{alone.env['PREFECT_HOME']}/prefect.db")
    assert recorded.execute("select state_type from flow_run order by created").fetchall()[-1] == ("COMPLETED",)


@contextmanager
def serving(alone, shop):
    """Kills `serve` at the end with all that it runs, as a closed terminal does."""
    with alone.service(
        "nearkin", "serve", shop.job, "--cron", "0 2 29 2 *", stdout=subprocess.PIPE, text=True
    ) as serve:
        address, password = re.fullmatch(r".* at (\S+), with the password (\S+)\n", serve.stdout.readline()).groups()
        [server] = psutil.Process(serve.pid).children()
        api = Prefect(alone.env["PREFECT_HOME"], f"{address}/api")
        api.auth = tuple(password.split(":"))
        yield api
        os.killpg(serve.pid, signal.SIGKILL)
    until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)


def test_serve_guards_its_server_and_outlasts_a_kill(shop, alone):
    with FileLock(f"{shop.out}.lock"), serving(alone, shop) as first:
        assert httpx.post(f"{first.url}/flow_runs/filter").status_code == 401
        foreign = httpx.get(f"{first.url}/health", headers={"Origin": "http://127.0.0.1:1"})
        assert "access-control-allow-origin" not in foreign.headers
        killed = first.trigger("shop-job")
        until(lambda: "Waiting for another run" in str(first.of_run("logs", killed)))
        unstarted = first.post(f"deployments/{killed['deployment_id']}/create_flow_run", state={"type": "PENDING"})

    with serving(alone, shop) as second:
        assert second.auth != first.auth
        assert second.state(killed)["type"] == second.state(unstarted)["type"] == "CRASHED"
        run = second.trigger("shop-job")
        assert second.state(run)["type"] == "COMPLETED"
        assert "shop-job-neighbours" in {artifact["key"] for artifact in second.of_run("artifacts", run)}
        [schedule] = second.get(f"deployments/{run['deployment_id']}")["schedules"]
        assert schedule["active"] and schedule["schedule"]["cron"] == "0 2 29 2 *"
    assert shop.rows() == shop.expected()


def test_jobs_in_folders_of_one_name_are_different_deployments(tmp_path):
    from nearkin.flows.schedule import deployment_name

    uk, de = (tmp_path / country / "products" / "job.yaml" for country in ("uk", "de"))
    names = {deployment_name(job, out) for job in (uk, de, uk) for out in (tmp_path / "a", tmp_path / "b")}
    assert len(names) == 4 and all(name.startswith("products-job-") for name in names)


@pytest.mark.parametrize("words", [["--accept"], ["--name", "a/b"], ["--timezone", "Mars"]])
def test_serve_refuses_a_bad_option(shop, capsys, words):
    assert main(["serve", str(shop.job), "--cron", "0 2 * * *", *words]) == 2
    assert words[0] in capsys.readouterr().err
