"""Real servers and workers for tests, on loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
from support.shop import BIN

import nearkin.flows  # noqa: F401  It turns telemetry off in the environment that the services inherit.

_WEB = httpx.Client(timeout=30, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(0.3)
    raise TimeoutError


class Prefect:
    """Commands with a Prefect home of their own, and the server at `url` if there is one."""

    def __init__(self, home, url=None):
        self.url, self.auth = url, None
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "PREFECT_API"))}
        self.env |= {
            "PREFECT_HOME": str(home),
            "PREFECT_RUNNER_POLL_FREQUENCY": "1",
            "PREFECT_WORKER_QUERY_SECONDS": "1",
            "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
            "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
            "AWS_ACCESS_KEY_ID": "dummy-key",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",
        }
        # These poll the database for as long as a server runs, and no test needs them.
        idle = ["CANCELLATION_CLEANUP", "FOREMAN", "LATE_RUNS", "PAUSE_EXPIRATIONS", "REPOSSESSOR", "SCHEDULER"]
        self.env |= {f"PREFECT_SERVER_SERVICES_{service}_ENABLED": "false" for service in idle}
        if url:
            self.env["PREFECT_API_URL"] = url

    def command(self, program, *words, **keys):
        words = [BIN / program, *map(str, words)]
        return subprocess.run(words, env=self.env, capture_output=True, text=True, timeout=180, **keys)

    @contextmanager
    def service(self, program, *words, **keys):
        with subprocess.Popen([BIN / program, *map(str, words)], env=self.env, process_group=0, **keys) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def get(self, path):
        return self._ask("GET", path)

    def post(self, path, **body):
        return self._ask("POST", path, json=body)

    def _ask(self, method, path, **keys):
        """The server answers 503 while its SQLite file is locked, and expects its clients to ask again."""
        deadline = time.monotonic() + 60
        while True:
            response = _WEB.request(method, f"{self.url}/{path}", auth=self.auth, **keys)
            if response.status_code != httpx.codes.SERVICE_UNAVAILABLE or time.monotonic() > deadline:
                return response.raise_for_status().json()
            time.sleep(0.3)

    def last_run(self):
        return self.post("flow_runs/filter", sort="START_TIME_DESC", flow_runs={"start_time": {"is_null_": False}})[0]

    def of_run(self, things, run):
        """The `artifacts`, `task_runs` or `logs` of a flow run."""
        return self.post(f"{things}/filter", **{things: {"flow_run_id": {"any_": [run["id"]]}}})

    def tasks(self, run, last):
        """A run's tasks by name, once the server has heard that all have ended, up to the one named `last`."""

        def ended():
            tasks = {task["name"]: task for task in self.of_run("task_runs", run)}
            return last in tasks and all(task["end_time"] for task in tasks.values()) and tasks

        return until(ended, 60)

    def knows(self, run, last):
        """All that the server holds of a run, as text."""
        return str([run, self.tasks(run, last), self.of_run("logs", run), self.of_run("artifacts", run)])

    def trigger(self, name):
        """Starts a run of the deployment whose name holds `name`, once there is one."""
        [deployment] = until(lambda: self.post("deployments/filter", deployments={"name": {"like_": name}}))
        return self.post(f"deployments/{deployment['id']}/create_flow_run")

    def state(self, run, among=("COMPLETED", "FAILED", "CRASHED")):
        """Waits for the run's state to be one of these."""
        return until(lambda: (state := self.get(f"flow_runs/{run['id']}")["state"])["type"] in among and state)
