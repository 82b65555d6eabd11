import httpx
import pytest
from support.services import Prefect, free_port, until
from support.shop import Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


@pytest.fixture(scope="session")
def prefect(tmp_path_factory):
    """A real Prefect server on loopback."""
    port = free_port()
    server = Prefect(tmp_path_factory.mktemp("prefect"), f"http://127.0.0.1:{port}/api")
    with server.service("prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"):
        until(lambda: httpx.get(f"{server.url}/health").is_success)
        yield server
