"""The flow, its deployments and its artifacts, on a real Prefect."""

import json
import shutil
import sqlite3
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
from support.services import Prefect, until
from support.shop import rows


def test_a_run_needs_no_set_up_and_leaves_no_server(shop, tmp_path):
    alone = Prefect(tmp_path / "home")
    with alone.service("nearkin", "run", shop.job, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        [server] = until(psutil.Process(run.pid).children)
        out, err = run.communicate()
    assert run.returncode == 0, err
    assert f"Wrote {shop.out}" in out
    assert err.splitlines() == [
        "start Prefect",
        "fingerprint",
        "ingest",
        "validate",
        "prepare",
        "rank",
        "draft",
        "check",
        "publish",
    ]
    assert shop.rows() == shop.expected()
    assert not server.is_running()
    recorded = sqlite3.connect(tmp_path / "home" / "prefect.db")
    assert recorded.execute("select state_type from flow_run").fetchall() == [("COMPLETED",)]


def test_a_run_leaves_tasks_and_artifacts(shop, prefect):
    shop.run()
    shop.restock()
    assert prefect.command("nearkin", "run", shop.job, "--partition-rows", 4).returncode == 0
    run = prefect.last_run()
    assert run["name"].startswith("shop job 20")
    artifacts = {artifact["key"]: artifact["data"] for artifact in prefect.of_run("artifacts", run)}
    assert artifacts.keys() == {"shop-job-counts", "shop-job-neighbours", "shop-job-changes", None}
    assert artifacts[None] == 100
    assert {"measure": "pairs", "value": "36"} in json.loads(artifacts["shop-job-counts"])
    pairs = {(row["source_id"], row["target_id"]) for row in json.loads(artifacts["shop-job-neighbours"])}
    assert len(pairs) == 20 and pairs < {row[:2] for row in shop.expected()}
    steps = {"run", "fingerprint", "ingest", "validate", "prepare", "rank 1", "rank 2", "rank 3", "publish"}
    until(lambda: {task["name"] for task in prefect.of_run("task_runs", run)} == steps, 30)


def test_a_fault_in_the_data_is_shown_and_not_retried(shop, prefect):
    shop.source[3]["size"] = "![x](y)"
    shop.save()
    done = prefect.command("nearkin", "run", shop.job)
    assert done.returncode == 2
    assert done.stderr.count("ingest") == done.stderr.count("![x](y)") == 1
    assert "Traceback" not in done.stderr
    run = prefect.last_run()
    [artifact] = [found for found in prefect.of_run("artifacts", run) if found["key"] == "shop-job-faults"]
    assert run["state_type"] == "FAILED"
    assert "![x](y)" in artifact["data"]
    assert all(line.startswith("    ") for line in artifact["data"].splitlines())


def test_a_passing_fault_is_retried_and_no_credential_is_kept(shop, prefect):
    expected, failing = shop.expected(), threading.Event()

    class Flaky(SimpleHTTPRequestHandler):
        def send_head(self):
            return self.send_error(503) if failing.is_set() else super().send_head()

    failing.set()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Flaky, directory=shop.folder)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        shop.keys["target"]["path"] = f"http://me:hunter2@127.0.0.1:{web.server_port}/target.csv?token=hunter2"
        shop.save()
        with prefect.service("nearkin", "run", shop.job, stderr=subprocess.PIPE, text=True) as run:
            said = ""
            for line in run.stderr:
                said += line
                if "Trying again" in line:
                    failing.clear()
            assert run.wait() == 0, said
        web.shutdown()
    assert "Trying again" in said
    assert shop.rows() == expected
    kept = [prefect.of_run(things, prefect.last_run()) for things in ("logs", "artifacts", "task_runs")]
    assert all(kept)
    assert "hunter2" not in str([said, kept, prefect.last_run(), shop.rows("from runs")])


def test_the_deployments_run_on_a_worker(prefect, examples, tmp_path):
    shutil.copytree(examples, tmp_path / "data", ignore=shutil.ignore_patterns("*.duckdb*"))
    shutil.copy(examples.parent / "prefect.yaml", tmp_path)
    words = ["--pool", "nearkin", "--type", "process", "--install-policy", "never", "--limit", "1"]
    prefect.env["PREFECT_WORKER_QUERY_SECONDS"] = "1"
    with prefect.service("prefect", "worker", "start", *words, cwd=tmp_path):
        until(lambda: httpx.get(f"{prefect.url}/work_pools/nearkin").is_success)
        prefect.command("prefect", "--no-prompt", "deploy", "--all", cwd=tmp_path, check=True)
        for name, table in {"neighbours": "neighbours", "ratings": "recommendations"}.items():
            deployment = triggered(prefect, name)
            assert rows((tmp_path / deployment["parameters"]["job"]).with_suffix(".duckdb"), f"from {table}")


def test_serve_does_it_all_in_one(shop, prefect):
    with prefect.service("nearkin", "serve", shop.job, "--cron", "0 2 29 2 *"):
        assert triggered(prefect, "shop-job")["schedules"][0]["schedule"]["cron"] == "0 2 29 2 *"
    assert shop.rows() == shop.expected()


def triggered(prefect, name):
    """Runs a deployment to its end, and returns it."""
    [deployment] = until(lambda: prefect.post("deployments/filter", deployments={"name": {"any_": [name]}}))
    assert deployment["schedules"][0]["active"]
    assert deployment["global_concurrency_limit"]["limit"] == 1
    run = prefect.post(f"deployments/{deployment['id']}/create_flow_run")

    def ending():
        state = httpx.get(f"{prefect.url}/flow_runs/{run['id']}").json()["state"]
        return state["type"] in ("COMPLETED", "FAILED", "CRASHED") and state

    state = until(ending)
    assert state["type"] == "COMPLETED", state["message"]
    return deployment
