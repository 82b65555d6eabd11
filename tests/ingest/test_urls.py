import gzip
import io
import socket
import threading
import traceback
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

from nearkin.schemas.job.inputs import Input, without_secrets
from nearkin.tasks.ingest.storage import remote

KINDS = {"id": "id", "x": "number"}


@pytest.fixture
def bucket(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": f"http://127.0.0.1:{server.get_host_and_port()[1]}"})
    system = fsspec.filesystem("s3")
    system.makedirs("tables", exist_ok=True)
    yield system
    server.stop()


def test_s3_files_and_globs(read, bucket):
    parquet = io.BytesIO()
    pq.write_table(pa.table({"id": ["c"], "x": [3]}), parquet)
    bucket.pipe({"tables/1.csv.gz": gzip.compress(b"id,x\na,1"), "tables/2.csv.gz": gzip.compress(b"id,x\nb,2")})
    bucket.pipe("tables/t.parquet", parquet.getvalue())
    assert read(None, KINDS, name="s3://tables/*.csv.gz") == [["a", "b"], [1, 2]]
    assert read(None, KINDS, name="s3://tables/t.parquet") == [["c"], [3]]
    assert "s3://tables/none.csv: there is no such file" in read.fault(None, KINDS, name="s3://tables/none.csv")


def test_credentials_reach_no_message(read, tmp_path):
    read.spec("id,x\na,1\nb,many")
    pq.write_table(pa.table({"id": ["c"], "x": [3]}), tmp_path / "parquet.csv")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            url = f"http://ann:hunter2@127.0.0.1:{server.server_port}/%s.csv?token=hunter2"
            faults = [read.fault(None, KINDS, name=url % name) for name in ("t", "none")]
            assert read(None, KINDS, name=url % "parquet") == [["c"], [3]]
        finally:
            server.shutdown()
    assert faults[0].startswith('t.csv: column "x"')
    assert "none.csv: there is no such file" in faults[1]
    assert "hunter2" not in str(faults) + Input(path=url).model_dump_json()


def test_a_server_that_is_down_is_a_passing_fault(read):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://ann:hunter2@127.0.0.1:{unheard.getsockname()[1]}/t.csv?token=hunter2"
        with pytest.raises(OSError, match="could not be read") as error:
            read(None, KINDS, name=url)
    assert "hunter2" not in "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("s3://key:se/cr@t@bucket/a.csv", "s3://bucket/a.csv"),
        ("see https://token@example.org/a.csv?sig=1 first", "see https://example.org/a.csv first"),
        ("https://example.org/a@2.csv", "https://example.org/a@2.csv"),
        ("https://example.org:8080/a@2.csv", "https://example.org:8080/a@2.csv"),
        ("postgresql://ann:a?b'c@db/shop?password=d'e and", "postgresql://db/shop and"),
        ("/data/what?.csv", "/data/what?.csv"),
    ],
)
def test_without_secrets(text, shown):
    assert without_secrets(text) == shown


def test_a_bracket_in_a_remote_pattern_is_only_a_bracket(read, bucket):
    bucket.pipe({"tables/b[1]/t.csv": b"id,x\na,1", "tables/b1/t.csv": b"id,x\nb,2"})
    assert read(None, KINDS, name="s3://tables/b[1]/*.csv") == [["a"], [1]]


def test_missing_credentials_are_named(read, bucket, monkeypatch, tmp_path):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    bucket.clear_instance_cache()
    for name in ("t.csv", "*.csv"):
        assert "found no credentials" in read.fault(None, KINDS, name=f"s3://tables/{name}")


def test_only_silence_ends_a_download():
    timeout = remote("http://127.0.0.1/t.csv")[0].client_kwargs["timeout"]
    assert (timeout.total, timeout.sock_read) == (None, 300)
