"""The nightly deployment of docs/shop.md, on a real Prefect server. tests/test_docs.py runs the rest of the page."""

import re
import shlex
import subprocess
from pathlib import Path

from support.postgres import PASSWORD

PAGE = (Path(__file__).parents[1] / "docs" / "shop.md").read_text(encoding="utf-8")


def test_the_deployment_delivers_and_prefect_never_sees_the_password(
    postgres, prefect, examples, tmp_path, monkeypatch
):
    postgres(*filter(str.strip, (examples / "shop/tables.sql").read_text().split(";")))
    [job] = re.findall(r'title="similar.yaml"\n(.*?)```', PAGE, re.DOTALL)
    (tmp_path / "similar.yaml").write_text(job.replace("postgresql:///shop", postgres.url_with_password))
    [serve] = re.findall(r"^nearkin serve .*", PAGE, re.MULTILINE)
    monkeypatch.setitem(prefect.env, "PREFECT_LOGGING_LEVEL", "DEBUG")

    words = [*shlex.split(serve), "--name", "similar-products"]
    with prefect.service(*words, cwd=tmp_path, stdout=subprocess.DEVNULL):
        run = prefect.trigger("similar-products")
        assert prefect.state(run)["type"] == "COMPLETED"
        known = prefect.knows(run, "deliver") + str(prefect.get(f"deployments/{run['deployment_id']}"))
    assert postgres("select count(*) from similar_products") == [(36,)]
    assert "similar_products" in known
    assert PASSWORD not in known
