"""Ranking on Dask gives the rows that one process gives."""

import subprocess
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest
from s3fs import S3FileSystem
from support.services import free_port, until
from support.shop import Shop, rows

import nearkin
from nearkin.tasks.pipeline.exchange import Exchange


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
        S3FileSystem.clear_instance_cache()
        yield endpoint + "/bucket"
        S3FileSystem.clear_instance_cache()


@pytest.mark.parametrize(
    ("name", "lists", "task"),
    [("films/job.yaml", "recommendations", "recommend 1"), ("flats/varied.yaml", "picks", "rank 1")],
)
def test_recommendations_and_picks(prefect, flow, cluster, examples, tmp_path, name, lists, task):
    job = examples / name
    assert flow(job, "--dask", cluster[0], "--out", tmp_path / "dask.duckdb") == 0
    nearkin.run(job, out=tmp_path / "one.duckdb")
    for query in ("from neighbours", f"from {lists}"):
        assert rows(tmp_path / "dask.duckdb", query) == rows(tmp_path / "one.duckdb", query) != []
    assert prefect.tasks(prefect.last_run(), task)[task]["state_type"] == "COMPLETED"


def test_inputs_and_the_work_folder_on_s3(shop, prefect, flow, cluster, bucket, capsys):
    expected = shop.expected()
    for side in ("source", "target"):
        httpx.put(f"{bucket}/{side}.csv", content=(shop.folder / f"{side}.csv").read_bytes()).raise_for_status()
        shop.keys[side]["path"] = f"s3://bucket/{side}.csv"
    shop.save()
    assert flow(shop.job, "--dask", cluster[0], "--work", "s3://bucket/work") == 0
    assert shop.rows() == expected
    assert httpx.get(bucket).text.count("<Key>") == 2
    known = prefect.knows(prefect.last_run(), "publish")
    assert "dummy-" not in str([capsys.readouterr(), known, shop.rows("from runs")])


def test_a_mistyped_bucket_is_not_created(shop, flow, cluster, bucket, capsys):
    assert flow(shop.job, "--dask", cluster[0], "--work", "s3://bucket-typo/work") == 2
    assert "no such bucket" in capsys.readouterr().err
    assert httpx.head(f"{bucket}-typo").status_code == 404


def test_missing_credentials_are_named(shop, flow, cluster, bucket, capsys, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    S3FileSystem.clear_instance_cache()
    assert flow(shop.job, "--dask", cluster[0], "--work", "s3://bucket/work") == 2
    assert "AWS_ACCESS_KEY_ID" in capsys.readouterr().err


def test_a_worker_that_the_first_check_missed_is_checked_too(shop, flow, cluster, monkeypatch, capsys):
    """The workers pass that check, and have other code by the time that they get a partition."""
    share = Exchange.share

    def share_as_another_version(exchange, ranking):
        exchange.config = replace(exchange.config, code="another")
        share(exchange, ranking)

    monkeypatch.setattr(Exchange, "share", share_as_another_version)
    assert flow(shop.job, "--dask", cluster[0]) == 1
    assert "another version of nearkin" in capsys.readouterr().err
    assert not shop.out.exists()


def test_a_worker_is_killed(flow, cluster, tmp_path, monkeypatch):
    from nearkin.flows import job

    address, workers = cluster
    shop = Shop(tmp_path / "shop", sources=40)
    monkeypatch.setattr(job, "listeners", [lambda news: news.startswith("rank: 2 of 10") and workers[0].kill()])
    assert flow(shop.job, "--dask", address, "--partition-rows", 4) == 0
    assert workers[0].wait(1)
    assert shop.rows() == shop.expected()
    assert not shop.litter()
