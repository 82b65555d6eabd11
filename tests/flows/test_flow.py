"""The flow, its tasks and its artifacts, on a real Prefect."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

import httpx
import pytest
from filelock import FileLock
from support.services import until
from support.shop import rows

from nearkin.tasks.neighbours.work import NeighboursWork

STEPS = ["fingerprint", "ingest", "validate", "prepare", "rank", "draft", "check", "publish"]


def artifacts_of(prefect, run):
    return {artifact["key"]: artifact["data"] for artifact in prefect.of_run("artifacts", run)}


def test_the_steps_are_a_chain_in_prefects_graph(shop, prefect, flow, capsys):
    assert flow(shop.job, "--partition-rows", 4, "--verbose") == 0
    assert "create table result.neighbours" in capsys.readouterr().err
    run = prefect.last_run()
    assert run["name"].startswith("shop job 20")
    assert prefect.tasks(run, "publish").keys() == {*STEPS, "rank 1", "rank 2", "rank 3"}
    nodes = dict(prefect.get(f"flow_runs/{run['id']}/graph-v2")["nodes"])

    def links(kind):
        return {(nodes[other["id"]]["label"], node["label"]) for node in nodes.values() for other in node[kind]}

    assert links("parents") == set(pairwise(STEPS))
    assert links("encapsulating") == {("rank", f"rank {number}") for number in (1, 2, 3)}


def test_a_job_can_ask_for_samples(shop, prefect, flow):
    shop.keys["send_samples"] = True
    shop.save()
    shop.run()
    shop.restock()
    assert flow(shop.job, "--partition-rows", 4) == 0
    artifacts = artifacts_of(prefect, prefect.last_run())
    assert artifacts.keys() == {"shop-job-counts", "shop-job-neighbours", "shop-job-changes", None}
    assert artifacts[None] == 100
    assert {"measure": "pairs", "value": "36"} in json.loads(artifacts["shop-job-counts"])
    pairs = {(row["source_id"], row["target_id"]) for row in json.loads(artifacts["shop-job-neighbours"])}
    assert len(pairs) == 20 and pairs < {row[:2] for row in shop.expected()}

    shop.source[3]["size"] = "![x](y)"
    shop.save()
    assert flow(shop.job) == 2
    faults = artifacts_of(prefect, prefect.last_run())["shop-job-faults"]
    assert "![x](y)" in faults
    assert all(line.startswith("    ") for line in faults.splitlines())


def test_a_server_that_nearkin_did_not_start_is_sent_no_rows(shop, prefect, flow, capsys):
    shop.source = [row | {"id": f"private-{row['id']}", "unused": "private"} for row in shop.source]
    shop.source[3]["size"] = "private"
    shop.keys |= {"on_bad_rows": "quarantine", "max_bad_share": 0.5}
    shop.save()
    assert flow(shop.job) == 0
    assert prefect.url in capsys.readouterr().out
    run = prefect.last_run()
    assert {"measure": "rejected", "value": "1"} in json.loads(artifacts_of(prefect, run)["shop-job-counts"])
    assert "private" not in prefect.knows(run, "publish")


def test_a_fault_in_the_data_is_not_retried_and_only_the_terminal_sees_its_values(shop, prefect, flow, capsys):
    shop.source[3]["size"] = "private"
    shop.save()
    assert flow(shop.job) == 2
    said = capsys.readouterr().err
    assert said.splitlines().count("ingest") == said.count('"private"') == 1
    run = prefect.last_run()
    assert run["state_type"] == "FAILED"
    assert '"size"' in artifacts_of(prefect, run)["shop-job-faults"] and '"size"' in run["state"]["message"]
    assert "private" not in prefect.knows(run, "validate")


def test_the_text_of_an_unexpected_error_is_withheld(shop, prefect, flow, monkeypatch):
    cell = "priv" + "ate"
    monkeypatch.setattr(NeighboursWork, "prepare", lambda work: int(cell))
    with pytest.raises(ValueError, match=cell):
        flow(shop.job)
    known = prefect.knows(prefect.last_run(), "prepare")
    assert "ValueError" in known and cell not in known


def test_a_failed_check_fails_the_flow_run_until_it_is_accepted(shop, prefect, flow):
    shop.source[0]["id"] = "private"
    shop.keys["checks"] = {"sql": {"short ids": "select id from source where length(id) > 3"}}
    shop.save()
    assert flow(shop.job) == 2
    run = prefect.last_run()
    assert run["state_type"] == prefect.tasks(run, "check")["check"]["state_type"] == "FAILED"
    assert "short ids" in run["state"]["message"] and "--accept" in run["state"]["message"]
    assert "private" not in prefect.knows(run, "check")
    assert not shop.out.exists()
    assert flow(shop.job, "--accept") == 0
    assert shop.rows() == shop.expected()


def test_a_transient_fault_is_retried_and_no_credential_is_kept(shop, prefect, flow, capsys):
    expected, requests = shop.expected(), []

    class Flaky(SimpleHTTPRequestHandler):
        def send_head(self):
            requests.append(capsys.readouterr().err)
            return super().send_head() if "Trying again" in "".join(requests) else self.send_error(503)

        def log_message(self, *words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Flaky, directory=shop.folder)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        shop.keys["target"]["path"] = f"http://me:hunter2@127.0.0.1:{web.server_port}/target.csv?token=hunter2"
        shop.save()
        assert flow(shop.job) == 0
        web.shutdown()
    assert shop.rows() == expected
    run = prefect.last_run()
    assert prefect.tasks(run, "publish")["ingest"]["run_count"] == 2
    assert "hunter2" not in str([requests, capsys.readouterr(), prefect.knows(run, "publish"), shop.rows("from runs")])


def test_the_next_run_marks_a_killed_run_and_its_tasks_as_crashed(shop, prefect, flow):
    folder, running = Path(prefect.env["PREFECT_HOME"], "nearkin-running"), {"type": "RUNNING"}
    flow_id = prefect.post("flows/", name="nearkin")["id"]
    killed, alive = (prefect.post("flow_runs/", flow_id=flow_id, state=running) for _ in range(2))
    task = prefect.post("task_runs/", flow_run_id=killed["id"], task_key="rank", dynamic_key="0", state=running)
    with FileLock(folder / alive["id"]):
        (folder / killed["id"]).touch()
        assert flow(shop.job) == 0
        assert [file.name for file in folder.iterdir()] == [alive["id"]]
    assert [prefect.get(f"flow_runs/{run['id']}")["state_type"] for run in (killed, alive)] == ["CRASHED", "RUNNING"]
    assert prefect.get(f"task_runs/{task['id']}")["state_type"] == "CRASHED"


def test_a_deployment_runs_on_a_worker(prefect, examples, tmp_path):
    project, elsewhere = tmp_path / "project", tmp_path / "elsewhere"
    shutil.copytree(examples / "films", project / "data" / "films", ignore=shutil.ignore_patterns("*.duckdb*"))
    shutil.copy(examples.parent / "prefect.yaml", project)
    elsewhere.mkdir()
    words = ["--pool", "nearkin", "--type", "process", "--install-policy", "never"]
    with prefect.service("prefect", "worker", "start", *words, cwd=elsewhere):
        until(lambda: httpx.get(f"{prefect.url}/work_pools/nearkin").is_success)
        prefect.command("prefect", "--no-prompt", "deploy", "--all", cwd=project, check=True)
        state = prefect.state(prefect.trigger("ratings"))
    assert state["type"] == "COMPLETED", state["message"]
    assert rows(project / "data" / "films" / "job.duckdb", "from recommendations")
    for name in ("neighbours", "ratings"):
        deployment = prefect.get(f"deployments/name/nearkin/{name}")
        assert deployment["schedules"][0]["active"] and (examples.parent / deployment["parameters"]["job"]).exists()
        # The server would keep the slot of a run that was killed.
        assert deployment["global_concurrency_limit"] is None
