import os

import httpx
import pytest
from support.services import Prefect, free_port, until
from support.shop import Shop

from nearkin.cli import main


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


@pytest.fixture(scope="session")
def prefect(tmp_path_factory):
    """A real Prefect server on loopback, which nearkin did not start."""
    port = free_port()
    server = Prefect(tmp_path_factory.mktemp("prefect"), f"http://127.0.0.1:{port}/api")
    with server.service("prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"):
        until(lambda: httpx.get(f"{server.url}/health").is_success)
        yield server


@pytest.fixture
def flow(prefect, monkeypatch):
    """`nearkin run` as a flow on that server. It runs in this process, which saves importing Prefect each time."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in prefect.env.items():
        if name.startswith(("AWS_", "PREFECT_")):
            monkeypatch.setenv(name, value)
    from prefect.settings import PREFECT_API_URL, PREFECT_HOME, temporary_settings

    from nearkin.flows.server_process import drain_clients

    def run(*words):
        status = main(["run", *map(str, words)])
        drain_clients()
        return status

    with temporary_settings({PREFECT_API_URL: prefect.url, PREFECT_HOME: prefect.env["PREFECT_HOME"]}):
        yield run
        drain_clients()
