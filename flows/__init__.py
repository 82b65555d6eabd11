"""Prefect flows: tasks, retries, artifacts and task runners. Importing this package turns Prefect's telemetry off."""

import os

# Prefect reads these when it is imported. A user's own setting wins.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
os.environ.setdefault("PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS", "false")

# Prefect's client would send its requests for a server on this machine to the proxy, which cannot reach that server.
if {"http_proxy", "https_proxy", "all_proxy"} & {name.lower() for name in os.environ}:
    _direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if _direct != "*":
        _hosts = dict.fromkeys([*filter(None, _direct.split(",")), "127.0.0.1", "localhost"])
        os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(_hosts)))
