"""Ranking on Dask gives the rows that one process gives."""

import subprocess
from contextlib import ExitStack

import httpx
import pytest
from support.services import free_port, until
from support.shop import Shop, rows

import nearkin


@pytest.fixture(scope="module")
def cluster(prefect, tmp_path_factory):
    """A scheduler's address, and its two worker processes."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(prefect.service("dask", "scheduler", "--port", port, *local))
        words = ["dask", "worker", address, "--nthreads", 1, "--no-nanny", *local]
        folder = tmp_path_factory.mktemp("workers")
        workers = [
            stack.enter_context(prefect.service(*words, cwd=folder, stderr=(folder / f"{n}.log").open("w")))
            for n in range(2)
        ]
        until(lambda: all("Registered to" in log.read_text() for log in folder.glob("*.log")))
        yield address, workers


@pytest.fixture(scope="module")
def bucket(prefect):
    endpoint = prefect.env["AWS_ENDPOINT_URL"]
    with prefect.service("moto_server", "-H", "127.0.0.1", "-p", httpx.URL(endpoint).port, stderr=subprocess.DEVNULL):
        until(lambda: httpx.put(f"{endpoint}/bucket").is_success)
        yield endpoint + "/bucket"


@pytest.mark.parametrize(("name", "lists"), [("films/job.yaml", "recommendations"), ("flats/varied.yaml", "picks")])
def test_recommendations_and_picks(prefect, cluster, examples, tmp_path, name, lists):
    job = examples / name
    done = prefect.command("nearkin", "run", job, "--dask", cluster[0], "--out", tmp_path / "dask.duckdb")
    assert done.returncode == 0, done.stderr
    nearkin.run(job, out=tmp_path / "one.duckdb")
    for query in ("from neighbours", f"from {lists}"):
        assert rows(tmp_path / "dask.duckdb", query) == rows(tmp_path / "one.duckdb", query) != []


def test_inputs_and_the_work_folder_on_s3(shop, prefect, cluster, bucket):
    expected = shop.expected()
    for side in ("source", "target"):
        httpx.put(f"{bucket}/{side}.csv", content=(shop.folder / f"{side}.csv").read_bytes()).raise_for_status()
        shop.keys[side]["path"] = f"s3://bucket/{side}.csv"
    shop.save()
    done = prefect.command("nearkin", "run", shop.job, "--dask", cluster[0], "--work", "s3://bucket/work")
    assert done.returncode == 0, done.stderr
    assert shop.rows() == expected
    assert httpx.get(bucket).text.count("<Key>") == 2
    kept = [prefect.of_run(things, prefect.last_run()) for things in ("logs", "artifacts", "task_runs")]
    assert "dummy-" not in str([done, kept, prefect.last_run(), shop.rows("from runs")])


def test_a_worker_is_killed(prefect, cluster, tmp_path):
    address, workers = cluster
    shop = Shop(tmp_path / "shop", sources=80)
    words = ["nearkin", "run", shop.job, "--dask", address, "--partition-rows", 4]
    with prefect.service(*words, stderr=subprocess.PIPE, text=True) as run:
        assert any(line.startswith("rank: 4 of 20") for line in run.stderr)
        workers[0].kill()
        assert run.wait(120) == 0, run.stderr.read()
    assert shop.rows() == shop.expected()
    assert not shop.litter()


def test_a_local_cluster(shop, prefect):
    done = prefect.command("nearkin", "run", shop.job, "--workers", 2)
    assert done.returncode == 0, done.stderr
    assert all(line.split(":")[0].islower() for line in done.stderr.splitlines()[1:]), done.stderr
    assert shop.rows() == shop.expected()
    assert not shop.litter()
