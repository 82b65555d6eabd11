"""The scripts that docs/scheduling.md shows, on a real Prefect."""

import queue
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture
def script(examples):
    """Runs the page's block of that title, and gives the names that it defines."""

    def run(title):
        page = (examples.parent / "docs" / "scheduling.md").read_text("utf-8")
        exec(re.search(f'title="{title}"\n(.*?)```', page, re.DOTALL)[1], names := {"__name__": "recipe"})
        return names

    return run


def test_nearkin_in_a_flow_of_ones_own(script, prefect, flow, examples, tmp_path, monkeypatch):
    shutil.copytree(examples / "recipes", tmp_path / "data" / "recipes", ignore=shutil.ignore_patterns("*.duckdb*"))
    monkeypatch.chdir(tmp_path)
    nightly = script("nightly.py")["nightly"]
    assert [nightly(), nightly()] == [40, 0]
    assert prefect.last_run()["parent_task_run_id"]


def test_a_failed_run_raises_an_alert(script, shop, prefect, flow, monkeypatch):
    posts = queue.Queue()

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response_only(204)
            self.end_headers()

    shop.keys["checks"] = {"sql": {"nothing listed": "from neighbours"}}
    shop.save()
    with HTTPServer(("127.0.0.1", 0), Webhook) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        monkeypatch.setenv("WEBHOOK_URL", f"http://127.0.0.1:{web.server_port}/")
        automations = script("alert.py")["Automation"]
        try:
            assert flow(shop.job) == 2
            alert = posts.get(timeout=120)
        finally:
            automations.read(name="nearkin failed").delete()
            web.shutdown()
    assert "shop job" in alert and "nothing listed" in alert
