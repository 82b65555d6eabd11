"""A Prefect server for the length of one command, where the user has set none up.

It stands in for Prefect's own temporary server, and keeps its runs in the same database. That one starts only after
the command has imported all of the server's code too, outlives a command that is killed, and has no login. This one
starts while the command loads its libraries, stops with the command, and answers only those who know its password.
"""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from nearkin.flows import server_process
from nearkin.schemas.errors import RunError

_OWN_URL = "NEARKIN_OWN_PREFECT_API_URL"
"""In the environment, so that the processes of scheduled runs see it too."""
_LASTING = {"PREFECT_SERVER_UI_API_URL": "/api"}


class OwnServer(NamedTuple):
    address: str
    password: str


def _api_url() -> str | None:
    from prefect.settings import get_current_settings

    return get_current_settings().api.url


def is_own() -> bool:
    """True if Prefect is pointed at a server that nearkin started."""
    return _OWN_URL in os.environ and os.environ[_OWN_URL] == _api_url()


def foreign_url() -> str | None:
    """The address of the server that the user set up, if Prefect is pointed at one."""
    from nearkin.schemas.job.inputs import without_secrets

    return without_secrets(url) if (url := _api_url()) and not is_own() else None


@contextmanager
def available(meanwhile: Callable[[], object] = lambda: None, *, lasting: bool = False) -> Iterator[OwnServer | None]:
    """Starts a server while `meanwhile` runs, unless the user has one. A `lasting` one has a scheduler and the UI."""
    if os.environ.get("PREFECT_API_URL"):
        yield None
        return
    password = f"nearkin:{secrets.token_urlsafe(24)}"
    # The UI has the server's own origin, so no page needs leave to call it.
    guards = {"PREFECT_SERVER_API_AUTH_STRING": password, "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": "none"}
    with subprocess.Popen(
        [sys.executable, "-P", "-m", server_process.__name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | guards | (_LASTING if lasting else server_process.BRIEF),
        # Ctrl-C must not stop it before it has recorded that the run was stopped.
        start_new_session=True,
    ) as process:
        assert process.stdout
        try:
            # Only Prefect can tell whether a profile names a server, and it is slow to import.
            if not (configured := _api_url()):
                meanwhile()
            address = "" if configured else process.stdout.readline().strip()
        except BaseException:
            process.kill()
            raise
        if configured:
            process.kill()
            yield None
        elif address:
            with _pointed_at(own := OwnServer(address, password)):
                yield own
        else:
            raise RunError("Prefect's server did not start. --direct runs a job without it.")


@contextmanager
def _pointed_at(server: OwnServer) -> Iterator[None]:
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    url = os.environ[_OWN_URL] = f"{server.address}/api"
    with temporary_settings({PREFECT_API_URL: url, PREFECT_API_AUTH_STRING: server.password}):
        try:
            yield
        finally:
            server_process.drain_clients()
            del os.environ[_OWN_URL]
